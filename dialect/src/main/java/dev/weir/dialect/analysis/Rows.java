package dev.weir.dialect.analysis;

import dev.weir.columnar.type.DataType;
import dev.weir.dialect.function.DuckSql;
import dev.weir.dialect.function.SqlType;
import dev.weir.dialect.function.Typed;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A query in DuckDB's SQL. Its columns are known by position: the names that DuckDB gives them mean nothing. */
public record Rows(String sql, List<Output> columns) {
    /**
     * One column of the result.
     *
     * @param heading its alias or name, or else the expression as it was written
     */
    public record Output(String heading, boolean named, SqlType type, boolean loose, Column.@Nullable Origin origin) {
        /** The type of a new table's column for it, or null if only DuckDB can tell. */
        public @Nullable DataType storedType() {
            return LooseTypes.settled(type, loose).dataType();
        }

        String name(int position) {
            return named ? heading.toLowerCase(Locale.ROOT) : "_c" + position;
        }

        Output renamed(String name) {
            return new Output(name, true, type, loose, origin);
        }

        Output retyped(SqlType newType, boolean isLoose) {
            return new Output(heading, named, newType, isLoose, null);
        }
    }

    /** The names by which another query knows the columns. */
    public List<String> names() {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> columns.get(i).name(i))
                .toList();
    }

    /** An item of a FROM clause, whose columns are called by the query's names. */
    From enclosed(String alias, Analysis analysis) {
        return relation("(" + sql + ")", columns, alias, analysis);
    }

    /** @param source a table of DuckDB's, or a query in parentheses */
    static From relation(String source, List<Output> outputs, String alias, Analysis analysis) {
        String unique = DuckSql.name(analysis.uniqueAlias(alias));
        Set<String> taken = new HashSet<>();
        List<String> names = new ArrayList<>();
        List<Column> columns = new ArrayList<>();
        for (Output output : outputs) {
            String name = output.name(names.size());
            String own = name;
            while (!taken.add(own)) {
                own += "_" + names.size();
            }
            names.add(own);
            Typed value = Typed.of(unique + "." + DuckSql.name(own), output.type());
            columns.add(new Column(name, analysis.loose.mark(value, output.loose()), output.origin()));
        }
        return new From(source + " AS " + unique + "(" + DuckSql.names(names) + ")", Frame.of(alias, columns), unique);
    }
}
