package dev.weir.sql.statement;

import dev.weir.base.WeirException;
import dev.weir.dialect.analysis.Catalog.Described;
import dev.weir.dialect.analysis.Rows;
import dev.weir.dialect.tree.Statement;
import dev.weir.sql.engine.Context;
import dev.weir.sql.engine.Engine;
import dev.weir.sql.output.Output;
import dev.weir.table.ledger.CommitRefusedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;

final class QueryResult {
    private static final Pattern NUMBER =
            Pattern.compile("U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|BOOLEAN|DECIMAL\\([\\d,]+\\)");
    private static final Pattern FRACTION = Pattern.compile("DECIMAL\\((\\d+),\\1\\)");
    private static final Pattern NESTED = Pattern.compile("(STRUCT|MAP)\\(.*|.*]", Pattern.DOTALL);

    private QueryResult() {}

    static void print(Statement.Select select, Context context, Output output) throws IOException {
        Engine engine = context.engine();
        Rows rows = context.scope().query(select.query());
        String query = context.scope().analyzer().displayed(rows);
        List<Output.Column> columns = new ArrayList<>();
        StringJoiner texts = new StringJoiner(", ");
        for (Described column : engine.columns(query)) {
            boolean nested = NESTED.matcher(column.type()).matches();
            columns.add(new Output.Column(
                    rows.columns().get(columns.size()).heading(),
                    nested || NUMBER.matcher(column.type()).matches()));
            String text = (nested ? "to_json" : "") + "(#" + columns.size() + ")::VARCHAR";
            // DuckDB writes .5 where a decimal has no digit before its point.
            texts.add(FRACTION.matcher(column.type()).matches() ? "replace(" + text + ", '.', '0.')" : text);
        }
        AtomicBoolean started = new AtomicBoolean();
        try {
            engine.forEachRow("SELECT " + texts + " FROM (" + query + ")", row -> {
                if (!started.getAndSet(true)) {
                    output.start(columns);
                }
                output.row(row);
            });
        } catch (CommitRefusedException e) {
            // Starting again would print rows twice.
            throw started.get() ? new WeirException(e.getMessage() + "; run it again") : e;
        }
        if (!started.get()) {
            output.start(columns);
        }
        output.end();
    }
}
