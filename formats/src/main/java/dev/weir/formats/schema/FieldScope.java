package dev.weir.formats.schema;

import dev.weir.columnar.type.Field;
import dev.weir.formats.FieldRules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The user's rules as they apply inside one struct of a record. Paths match in any letter case, and pass through
 * arrays and maps: {@code items.price} is the price of every item.
 */
public record FieldScope(FieldRules rules, String prefix) {

    public static FieldScope root(FieldRules rules) {
        return new FieldScope(rules, "");
    }

    /** The scope inside this field. */
    public FieldScope child(String fieldName) {
        return new FieldScope(rules, prefix + fieldName + ".");
    }

    /** This struct's path in the record; empty at the root. */
    public String path() {
        return prefix.isEmpty() ? "" : prefix.substring(0, prefix.length() - 1);
    }

    public String path(String fieldName) {
        return prefix + fieldName;
    }

    /** Whether any part of the field is decoded. */
    public boolean keeps(String fieldName) {
        return isChosen(fieldName) || isNeeded(fieldName);
    }

    /** Whether any part of the field is to be stored. An expression's name for it excludes it too. */
    public boolean stores(String fieldName) {
        return isChosen(fieldName)
                && !(isNeeded(fieldName)
                        && rules.exclude().stream().anyMatch(path -> isWithin(columnPath(fieldName), path)));
    }

    private boolean isNeeded(String fieldName) {
        if (rules.needed().isEmpty()) {
            return false;
        }
        String column = columnPath(fieldName);
        return rules.needed().stream().anyMatch(needed -> isWithin(column, needed) || isWithin(needed, column));
    }

    private String columnPath(String fieldName) {
        StringJoiner path = new StringJoiner(".");
        FieldScope scope = root(rules);
        for (String parent : parents()) {
            path.add(scope.columnName(parent));
            scope = scope.child(parent);
        }
        return path.add(columnName(fieldName)).toString();
    }

    private String columnName(String fieldName) {
        String renamed = renamed(fieldName);
        return renamed != null ? renamed : ColumnNames.legal(fieldName);
    }

    /** The field that feeds a column of this struct, as the rules spell it. Of several, one that they choose. */
    public String fieldOf(Field column) {
        List<String> fields = new ArrayList<>(named(rules.rename().keySet(), column.name()));
        if (!column.isDeclared()) {
            fields.add(column.spelling());
        } else if (fields.isEmpty()) {
            for (String name : List.of(column.name(), column.source())) {
                fields.addAll(named(rules.exclude(), name));
                fields.addAll(named(rules.include(), name));
            }
        }
        return fields.isEmpty()
                ? column.source()
                : fields.stream().filter(this::isChosen).findFirst().orElse(fields.get(0));
    }

    /** This struct's fields on these paths whose column has the name. */
    private List<String> named(Collection<String> paths, String column) {
        return below(paths).stream()
                .map(path -> path.split("\\.", -1)[0])
                .filter(field -> columnName(field).equals(column))
                .toList();
    }

    /** The excluded paths inside this struct, from here on. */
    public List<String> excluded() {
        return Stream.concat(below(rules.exclude()).stream(), legal().below(rules.exclude()).stream())
                .distinct()
                .toList();
    }

    /** This scope as its columns would spell it, but for renaming. */
    private FieldScope legal() {
        FieldScope scope = root(rules);
        for (String parent : parents()) {
            scope = scope.child(ColumnNames.legal(parent));
        }
        return scope;
    }

    private String[] parents() {
        return prefix.isEmpty() ? new String[0] : path().split("\\.", -1);
    }

    private List<String> below(Collection<String> paths) {
        return paths.stream()
                .filter(path -> path.regionMatches(true, 0, prefix, 0, prefix.length()))
                .map(path -> path.substring(prefix.length()))
                .toList();
    }

    /** A rule may spell a field as its column does, {@code e_mail} for {@code E-Mail}. */
    private boolean isChosen(String fieldName) {
        if (rules.exclude().isEmpty() && rules.include().isEmpty()) {
            return true;
        }
        String path = path(fieldName);
        String legal = legal().path(ColumnNames.legal(fieldName));
        for (String excluded : rules.exclude()) {
            if (isWithin(path, excluded) || isWithin(legal, excluded)) {
                return false;
            }
        }
        for (String included : rules.include()) {
            if (isWithin(path, included)
                    || isWithin(included, path)
                    || isWithin(legal, included)
                    || isWithin(included, legal)) {
                return true;
            }
        }
        return rules.include().isEmpty();
    }

    /** The column name that the user chose for this field. */
    @Nullable
    String renamed(String fieldName) {
        String path = path(fieldName);
        String name = rules.rename().get(path);
        for (Map.Entry<String, String> rename : rules.rename().entrySet()) {
            if (name == null && rename.getKey().equalsIgnoreCase(path)) {
                name = rename.getValue();
            }
        }
        return name == null ? null : ColumnNames.legal(name);
    }

    /** The column names that the user has promised to fields of this struct. */
    Set<String> renameTargets() {
        Set<String> names = new HashSet<>();
        rules.rename().forEach((path, name) -> {
            if (path.regionMatches(true, 0, prefix, 0, prefix.length()) && path.indexOf('.', prefix.length()) < 0) {
                names.add(ColumnNames.legal(name));
            }
        });
        return names;
    }

    public static boolean isWithin(String path, String ancestor) {
        return path.regionMatches(true, 0, ancestor, 0, ancestor.length())
                && (path.length() == ancestor.length() || path.charAt(ancestor.length()) == '.');
    }
}
