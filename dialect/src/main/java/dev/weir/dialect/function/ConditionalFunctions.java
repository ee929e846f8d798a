package dev.weir.dialect.function;

import static dev.weir.dialect.function.Template.fill;

import java.util.ArrayList;
import java.util.List;

final class ConditionalFunctions {
    private static final String NULL_SAFE_EQUALS = "IS NOT DISTINCT FROM";

    private ConditionalFunctions() {}

    static void addTo(FunctionTable table) {
        table.page("Conditional");
        table.rule("if(boolean, any, any) their common type", call -> choose(call, call.get(0)));
        table.rule(
                "nvl2(any, any, any) their common type",
                call -> choose(call, call.functions().unary("IS NOT NULL", call.get(0))));
        table.rule("coalesce(any...) their common type", ConditionalFunctions::coalesce);
        table.rule("ifnull|isnull|nvl(any, any) their common type", ConditionalFunctions::coalesce);
        table.rule(
                "decode(any, any, any...) the results' common type; A NULL matches a NULL",
                ConditionalFunctions::decode);
        table.rule("nullif(any, any) same", call -> {
            Typed value = unify(call, List.of(call.get(0))).get(0);
            List<Typed> compared = call.functions().predicates.comparable(call.arguments());
            // Where the comparison converts the value, the result is still the value as it came.
            return compared.get(0).sql().equals(value.sql())
                    ? fill(value.type(), "CASE WHEN $1 IS DISTINCT FROM $2 THEN $1 END", value, compared.get(1))
                    : fill(
                            value.type(),
                            "CASE WHEN $2 IS DISTINCT FROM $3 THEN $1 END",
                            value,
                            compared.get(0),
                            compared.get(1));
        });
        table.sql("nullifzero(number) same", "CASE WHEN $1 <> 0 THEN $1 END");
        table.sql("zeroifnull(number) same", "coalesce($1, CAST(0 AS $T))");
        table.sql("istrue(boolean) boolean", "($1 IS TRUE)");
        table.sql("isnottrue(boolean) boolean", "($1 IS NOT TRUE)");
        table.sql("isfalse(boolean) boolean", "($1 IS FALSE)");
        table.sql("isnotfalse(boolean) boolean", "($1 IS NOT FALSE)");
        table.sql("nullvalue(any) boolean", "($1 IS NULL)");
        table.sql("nonnullvalue(any) boolean", "($1 IS NOT NULL)");
    }

    /** As for CASE, except that no function returns a char or a varchar. */
    static List<Typed> unify(Invocation call, List<Typed> values) {
        return CommonType.of(values).isText()
                ? call.functions().casts.implicit(values, SqlType.STRING)
                : call.functions().predicates.unify(values);
    }

    private static Typed choose(Invocation call, Typed condition) {
        List<Typed> results = unify(call, call.arguments().subList(1, 3));
        return call.functions().predicates.caseOf(null, "=", List.of(condition), results.subList(0, 1), results.get(1));
    }

    private static Typed coalesce(Invocation call) {
        List<Typed> values = unify(call, call.arguments());
        return Typed.of("coalesce(" + Template.join(values, ", ") + ")", CommonType.of(values));
    }

    private static Typed decode(Invocation call) {
        List<Typed> whens = new ArrayList<>();
        List<Typed> thens = new ArrayList<>();
        for (int i = 1; i + 1 < call.size(); i += 2) {
            whens.add(call.get(i));
            thens.add(call.get(i + 1));
        }
        Typed otherwise = call.size() % 2 == 0 ? call.get(call.size() - 1) : null;
        return call.functions().predicates.caseOf(call.get(0), NULL_SAFE_EQUALS, whens, thens, otherwise);
    }
}
