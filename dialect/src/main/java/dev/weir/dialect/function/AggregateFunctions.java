package dev.weir.dialect.function;

import static dev.weir.dialect.function.Template.fill;

import dev.weir.base.WeirException;
import dev.weir.columnar.type.DecimalType;
import dev.weir.dialect.function.value.Strings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

final class AggregateFunctions {
    static final List<String> PAGES = List.of("Aggregate", "Analytic", HiveFunctions.PAGE);

    /** Impala's, Hive's and DuckDB's. */
    static final Set<String> NAMES = Set.of("""
            any_value approx_count_distinct approx_quantile approx_top_k appx_median arbitrary arg_max arg_max_null \
            arg_max_nulls_last arg_min arg_min_null arg_min_nulls_last argmax argmin array_agg avg bit_and bit_or bit_xor \
            bitstring_agg bool_and bool_or collect_list collect_set \
            corr count count_if count_star countif covar_pop covar_samp decimal_average entropy \
            favg first fsum geomean geometric_mean group_concat histogram histogram_exact json_group_array json_group_object \
            json_group_structure kahan_sum kurtosis kurtosis_pop last list listagg mad max max_by mean median min min_by mode ndv \
            product quantile quantile_cont quantile_disc regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope \
            regr_sxx regr_sxy regr_syy reservoir_quantile sampled_ndv sem skewness stddev stddev_pop stddev_samp string_agg sum \
            sumkahan var_pop var_samp variance variance_pop variance_samp wavg weighted_avg""".split(" ", -1));

    private AggregateFunctions() {}

    static void addTo(FunctionTable table) {
        table.page(PAGES.get(0));
        table.rule("count(any?...) bigint; Of several values, only with DISTINCT", AggregateFunctions::count);
        table.rule("ndv(any, int?) bigint; Exact", call -> {
            Call written = call.call();
            Call distinct = new Call("count", List.of(), true, false, "", written.filter(), written.window());
            return Typed.of(distinct.write("count", call.get(0).sql()), SqlType.BIGINT);
        });
        table.refuse("sampled_ndv(any...)", "write `ndv(x)`");
        table.rule("sum(bigint) bigint", call -> cast(call, "sum"));
        table.rule("sum(decimal) decimal(38, s)", AggregateFunctions::decimalSum);
        table.rule("sum(double) double", call -> plain(call, "sum"));
        table.rule("avg(bigint) double", call -> plain(call, "avg"));
        table.rule(
                "avg(decimal) decimal; Exact, with at least 6 digits after the point",
                AggregateFunctions::decimalAverage);
        table.rule("avg(double) double", call -> plain(call, "avg"));
        table.rule("max(any) same", call -> ofValue(call, "max", ""));
        table.rule("min(any) same", call -> {
            Typed min = ofValue(call, "min", "");
            // In Impala a NaN wins either way.
            return min.type().isFloating()
                    ? fill(min.type(), "CASE WHEN isnan($2) THEN $2 ELSE $1 END", min, ofValue(call, "max", ""))
                    : min;
        });
        table.rule(
                "appx_median(any) same; Exact. Of two middle values, the higher. Text is cut to 10 bytes, and `median` keeps it whole",
                AggregateFunctions::median);
        table.rule(
                "group_concat(any, string?) string; The separator is `', '` unless given",
                AggregateFunctions::concatenation);
        table.rule("stddev|stddev_samp(double) double", call -> plain(call, "stddev_samp"));
        table.rule("stddev_pop(double) double", call -> plain(call, "stddev_pop"));
        table.rule("variance|variance_samp|var_samp(double) double", call -> plain(call, "var_samp"));
        table.rule("variance_pop|var_pop(double) double", call -> plain(call, "var_pop"));
        for (String name : List.of("corr", "covar_pop", "covar_samp", "regr_intercept", "regr_r2", "regr_slope")) {
            table.rule(
                    name + "(double, double) double",
                    call -> fill(SqlType.DOUBLE, "CASE WHEN NOT isnan($1) THEN $1 END", plain(call, name)));
        }
        table.rule("regr_count(double, double) bigint", call -> cast(call, "regr_count"));
        table.rule("grouping(any) tinyint", call -> cast(call, "grouping"));
        table.rule("grouping_id(any...) bigint", call -> cast(call, "grouping"));
        table.refuse("histogram(any)", "Impala's and DuckDB's differ; write `list_histogram(list(x))` for DuckDB's");
        addAnalytic(table);
    }

    private static void addAnalytic(FunctionTable table) {
        table.page(PAGES.get(1));
        for (String signature : List.of(
                "row_number() bigint",
                "rank() bigint",
                "dense_rank() bigint",
                "ntile(bigint) bigint",
                "percent_rank() double",
                "cume_dist() double")) {
            table.rule(signature, call -> plain(call, call.call().name()));
        }
        table.rule(
                "first_value|last_value(any) same; Takes IGNORE NULLS",
                call -> ofValue(call, call.call().name(), ""));
        table.rule("lag|lead(any, bigint?, any?) the common type of value and default", call -> {
            List<Typed> arguments = new ArrayList<>(call.arguments());
            List<Typed> values =
                    ConditionalFunctions.unify(call, List.of(call.get(0), call.size() == 3 ? call.get(2) : Typed.NULL));
            arguments.set(0, values.get(0));
            if (call.size() == 3) {
                arguments.set(2, values.get(1));
            }
            return Typed.of(
                    call.call().write(call.call().name(), Template.join(arguments, ", ")), CommonType.of(values));
        });
    }

    private static String write(Invocation call, String function) {
        return call.call().write(function, Template.join(call.arguments(), ", "));
    }

    private static Typed plain(Invocation call, String function) {
        return Typed.of(write(call, function), call.result());
    }

    private static Typed cast(Invocation call, String function) {
        return fill(call.result(), "CAST($1 AS $T)", plain(call, function));
    }

    /** For a function that returns one of its values. */
    private static Typed ofValue(Invocation call, String function, String moreArguments) {
        Typed value = ConditionalFunctions.unify(call, call.arguments()).get(0);
        return Typed.of(call.call().write(function, value.sql() + moreArguments), value.type());
    }

    private static Typed median(Invocation call) {
        Typed median = ofValue(call, "quantile_disc", ", -0.5");
        return median.type().isText()
                ? call.java(
                        "sample",
                        SqlType.STRING,
                        List.of(call.functions().casts.implicit(median, SqlType.STRING)),
                        row -> Strings.sample(row.text(0)))
                : median;
    }

    private static Typed count(Invocation call) {
        if (call.size() <= 1) {
            return Typed.of(
                    call.call()
                            .write("count", call.size() == 0 ? "*" : call.get(0).sql()),
                    SqlType.BIGINT);
        }
        if (!call.call().distinct()) {
            throw new WeirException("count takes several values only with DISTINCT");
        }
        String known = Template.each("%s IS NOT NULL", 1, call.size(), " AND ");
        Typed row = fill(
                SqlType.UNKNOWN,
                "CASE WHEN " + known + " THEN row(" + Template.each("%s", 1, call.size(), ", ") + ") END",
                call.arguments());
        return Typed.of(call.call().write("count", row.sql()), SqlType.BIGINT);
    }

    private static Typed decimalSum(Invocation call) {
        DecimalType type = new DecimalType(
                DecimalType.MAX_PRECISION,
                CommonType.decimal(call.get(0).type()).scale());
        return Typed.of(write(call, "sum"), type);
    }

    private static Typed decimalAverage(Invocation call) {
        DecimalType from = CommonType.decimal(call.get(0).type());
        Arithmetic arithmetic = call.functions().arithmetic;
        DecimalType type =
                Arithmetic.adjusted(from.precision() - from.scale(), Math.max(Arithmetic.MIN_KEPT_SCALE, from.scale()));
        return arithmetic.exactly(
                '/', decimalSum(call), arithmetic.asDecimal(Typed.of(write(call, "count"), SqlType.BIGINT)), type);
    }

    private static Typed concatenation(Invocation call) {
        Typed value = call.functions().casts.implicit(call.get(0), SqlType.STRING);
        if (call.size() == 1 || call.written().arguments().get(1).type().isNull()) {
            return Typed.of(call.call().write("string_agg", value.sql() + ", ', '"), SqlType.STRING);
        }
        if (call.get(1).constant() != null) {
            return Typed.of(
                    call.call()
                            .write(
                                    "string_agg",
                                    value.sql() + ", " + call.get(1).sql()),
                    SqlType.STRING);
        }
        // Each value brings the separator that goes before it.
        Typed pair =
                fill(SqlType.UNKNOWN, "CASE WHEN $1 IS NOT NULL THEN [coalesce($2, ', '), $1] END", value, call.get(1));
        Typed pieces = Typed.of("flatten(" + call.call().write("list", pair.sql()) + ")", SqlType.UNKNOWN);
        return fill(SqlType.STRING, "list_aggregate(array_pop_front($1), 'string_agg', '')", pieces);
    }
}
