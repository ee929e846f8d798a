package dev.weir.sync.hive;

import dev.weir.columnar.type.DataType;
import dev.weir.columnar.type.DecimalType;
import dev.weir.columnar.type.Field;
import dev.weir.columnar.type.Primitive;
import dev.weir.table.TableView;
import dev.weir.table.definition.ColumnSummary;
import dev.weir.table.definition.TableDefinition;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.DataFile;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.hive.metastore.api.*;
import org.apache.hadoop.hive.metastore.api.Date;
import org.apache.hadoop.hive.metastore.api.Table;

/** Table-level column statistics, which is the level that Impala and Spark plan with. */
public record ColumnStatisticsWriter(Metastore metastore) {

    /** Nested columns and a Hive table's partition columns are skipped, since the metastore has no statistics for them. */
    public void put(TableView view, Map<String, ColumnSummary> summaries) throws IOException {
        TableName name = view.table().name();
        TableDefinition definition = view.definition();
        long rows = view.liveRows(view.files());
        List<ColumnStatisticsObj> columns = new ArrayList<>();
        for (Field field : definition.listedColumns().fields()) {
            ColumnSummary summary = summaries.get(field.name());
            if (summary != null && !field.type().isNested()) {
                columns.add(new ColumnStatisticsObj(
                        field.name(), field.type().toString(), data(field.type(), summary, rows)));
            }
        }
        if (!columns.isEmpty()) {
            metastore.putStatistics(name, columns);
        }
        // An Iceberg or unpartitioned table has its totals already, and only the reconciler may send its location.
        Table table = definition.isIceberg() || definition.partitionBy().isEmpty() ? null : metastore.find(name);
        if (table != null) {
            table.putToParameters(Parameters.ROWS, Long.toString(rows));
            table.putToParameters(Parameters.BYTES, Long.toString(DataFile.bytes(view.files())));
            metastore.alter(table);
        }
    }

    private static ColumnStatisticsData data(DataType type, ColumnSummary column, long rows) {
        if (type == Primitive.BOOLEAN) {
            return ColumnStatisticsData.booleanStats(new BooleanColumnStatsData(
                    column.trues(), Math.max(0, rows - column.nulls() - column.trues()), column.nulls()));
        }
        if (type == Primitive.BINARY) {
            return ColumnStatisticsData.binaryStats(
                    new BinaryColumnStatsData(column.maxLength(), column.averageLength(), column.nulls()));
        }
        if (type.isText()) {
            return ColumnStatisticsData.stringStats(new StringColumnStatsData(
                    column.maxLength(), column.averageLength(), column.nulls(), column.distinct()));
        }
        if (type.isFloating()) {
            DoubleColumnStatsData data = new DoubleColumnStatsData(column.nulls(), column.distinct());
            range(column, text -> new BigDecimal(text).doubleValue(), data::setLowValue, data::setHighValue);
            return ColumnStatisticsData.doubleStats(data);
        }
        if (type instanceof DecimalType) {
            DecimalColumnStatsData data = new DecimalColumnStatsData(column.nulls(), column.distinct());
            range(column, ColumnStatisticsWriter::decimal, data::setLowValue, data::setHighValue);
            return ColumnStatisticsData.decimalStats(data);
        }
        if (type == Primitive.DATE) {
            DateColumnStatsData data = new DateColumnStatsData(column.nulls(), column.distinct());
            range(column, text -> new Date(LocalDate.parse(text).toEpochDay()), data::setLowValue, data::setHighValue);
            return ColumnStatisticsData.dateStats(data);
        }
        // Hive before version 4 keeps a timestamp's statistics as numbers too; its bounds are left out.
        LongColumnStatsData data = new LongColumnStatsData(column.nulls(), column.distinct());
        if (type != Primitive.TIMESTAMP) {
            range(column, Long::parseLong, data::setLowValue, data::setHighValue);
        }
        return ColumnStatisticsData.longStats(data);
    }

    private static <T> void range(ColumnSummary column, Function<String, T> parse, Consumer<T> low, Consumer<T> high) {
        String min = column.min();
        String max = column.max();
        try {
            if (min != null && max != null) {
                T highest = parse.apply(max);
                low.accept(parse.apply(min));
                high.accept(highest);
            }
        } catch (NumberFormatException | DateTimeParseException unbounded) {
            // Infinity and NaN, which the metastore's database cannot hold.
        }
    }

    private static Decimal decimal(String text) {
        BigDecimal value = new BigDecimal(text);
        return new Decimal(
                (short) value.scale(), ByteBuffer.wrap(value.unscaledValue().toByteArray()));
    }
}
