package dev.weir.dialect.parse;

import static dev.weir.dialect.parse.GrammarConstants.EOF;
import static dev.weir.dialect.parse.GrammarConstants.WORD;

import dev.weir.dialect.tree.Position;
import java.util.Locale;
import java.util.regex.Pattern;

/** What the grammar asks of the tokens around it. Token 0 has just been read, and token 1 is next. */
abstract class Lookahead {
    private static final Pattern TIME_UNIT =
            Pattern.compile("(?i)(year|quarter|month|week|day|hour|minute|(milli|micro|nano)?second)s?");
    private static final Pattern TAKES_LAMBDA = Pattern.compile("(list_|array_)?(transform|apply|filter|reduce)");

    public abstract Token getToken(int index);

    public abstract Token getNextToken();

    static boolean isWord(Token token) {
        return token.kind == WORD || (!token.image.isEmpty() && Character.isLetter(token.image.charAt(0)));
    }

    static boolean isTimeUnit(Token token) {
        return TIME_UNIT.matcher(token.image).matches();
    }

    static boolean takesLambda(String function) {
        return TAKES_LAMBDA.matcher(function).matches();
    }

    static boolean isAny(Token token, String... images) {
        for (String image : images) {
            if (token.image.equalsIgnoreCase(image)) {
                return true;
            }
        }
        return false;
    }

    Position next() {
        return Nodes.at(getToken(1));
    }

    /** The token just read, in upper case. */
    String keyword() {
        return getToken(0).image.toUpperCase(Locale.ROOT);
    }

    /** Takes the next word for a name, even if it is reserved. */
    void unreserve() {
        if (isWord(getToken(1))) {
            getToken(1).kind = WORD;
        }
    }

    /** What has been read from a token on, with one space for any space or comment. */
    String written(Token first) {
        StringBuilder text = new StringBuilder(first.image);
        for (Token token = first; !token.equals(getToken(0)); token = token.next) {
            boolean touches = token.next.beginLine == token.endLine && token.next.beginColumn == token.endColumn + 1;
            text.append(touches ? "" : " ").append(token.next.image);
        }
        return text.toString();
    }

    /** Reads to the end of the statement. */
    String rest() {
        Token first = getToken(1);
        while (getToken(1).kind != EOF) {
            getNextToken();
        }
        return first.kind == EOF ? "" : written(first);
    }

    boolean sees(String... images) {
        return isAny(getToken(1), images);
    }

    boolean startsQuery() {
        return startsQuery(1);
    }

    private boolean startsQuery(int index) {
        return isAny(getToken(index), "select", "with", "from")
                || (isAny(getToken(index), "values") && isAny(getToken(index + 1), "("));
    }

    boolean continuesQuery() {
        return sees("union", "except", "minus", "intersect", "order", "limit", "offset", "fetch");
    }

    boolean startsColumnNames() {
        return sees("(") && !startsQuery(2) && !isAny(getToken(2), "(");
    }

    boolean startsSuffix() {
        return sees("::", ".", "[", "->", "->>", "!", "collate") || (sees("at") && isAny(getToken(2), "time"));
    }

    /** Whether the pattern that comes next has an ESCAPE clause. */
    boolean escapeFollows() {
        int depth = 0;
        for (int index = 1; depth >= 0; index++) {
            Token token = getToken(index);
            depth += isAny(token, "(", "case") ? 1 : isAny(token, ")", "end") ? -1 : 0;
            if (token.kind == EOF || (depth == 0 && isAny(token, "escape", "like", "and", "or", "then", ",", "from"))) {
                return isAny(token, "escape");
            }
        }
        return false;
    }

    /** Reads the word after FOR, which is no keyword. */
    boolean readsTime() {
        if (!sees("system_time", "system_version")) {
            throw next().refuse("an earlier state is read with FOR SYSTEM_TIME AS OF or FOR SYSTEM_VERSION AS OF");
        }
        return isAny(getNextToken(), "system_time");
    }

    void expectOf() {
        if (!sees("of")) {
            throw next().refuse("expected OF, and then a time or a version");
        }
        getNextToken();
    }

    void refuseLocation() {
        if (sees("location")) {
            throw next().refuse(
                            "a partition lies in its table's directory; move its files there, or bring them in with LOAD DATA");
        }
    }

    void refuseSpec() {
        if (sees("spec")) {
            throw next().refuse("leave out SPEC and name each partition, as in PARTITIONED BY (dt = day(ts))");
        }
    }

    void refuseConstraint(String column) {
        if (sees("not", "primary", "default", "unique")) {
            throw next().refuse("column " + column
                    + " has a constraint or a default, which a Parquet table cannot keep; remove it");
        }
    }
}
