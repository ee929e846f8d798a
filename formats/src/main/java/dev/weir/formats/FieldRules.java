package dev.weir.formats;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * What the user said about a table's fields. A path is field names joined by dots.
 *
 * @param include record paths to keep; empty keeps all
 * @param exclude record paths to leave out
 * @param rename record path to column name
 * @param epochUnits column path to the unit of the numbers in that date or timestamp column
 * @param timeZone the zone of timestamps that name none
 * @param needed column paths that are decoded whatever the rules above say, since an expression reads them
 */
public record FieldRules(
        List<String> include,
        List<String> exclude,
        Map<String, String> rename,
        Map<String, TimeUnit> epochUnits,
        ZoneId timeZone,
        List<String> needed) {
    public static final FieldRules DEFAULT = new FieldRules(List.of(), List.of(), Map.of(), Map.of(), ZoneOffset.UTC);

    public FieldRules(
            List<String> include,
            List<String> exclude,
            Map<String, String> rename,
            Map<String, TimeUnit> epochUnits,
            ZoneId timeZone) {
        this(include, exclude, rename, epochUnits, timeZone, List.of());
    }

    public FieldRules needing(List<String> columnPaths) {
        return new FieldRules(include, exclude, rename, epochUnits, timeZone, columnPaths);
    }
}
