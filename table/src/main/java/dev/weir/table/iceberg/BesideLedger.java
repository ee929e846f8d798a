package dev.weir.table.iceberg;

import dev.weir.table.HiveTable;
import dev.weir.table.Layout;
import dev.weir.table.Table;
import dev.weir.table.definition.TableName;
import dev.weir.table.ledger.Environment;
import dev.weir.table.ledger.Head;
import dev.weir.table.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** A name's place and its dead letters are its ledger's, whichever format serves the name. */
abstract class BesideLedger implements Table {
    final HiveTable ledger;

    BesideLedger(HiveTable ledger) {
        this.ledger = ledger;
    }

    @Override
    public TableName name() {
        return ledger.name();
    }

    @Override
    public String location() {
        return ledger.location();
    }

    @Override
    public Store store() {
        return ledger.store();
    }

    @Override
    public Environment environment() {
        return ledger.environment();
    }

    @Override
    public Layout layout() {
        return ledger.layout();
    }

    @Override
    public Duration keepHistory() {
        return ledger.keepHistory();
    }

    @Override
    public List<String> deadLetters(long version) throws IOException {
        return ledger.deadLetters(version);
    }

    @Override
    public void deleteSpentDeadLetters(Head head) throws IOException {
        ledger.deleteSpentDeadLetters(head);
    }

    @Override
    public String toString() {
        return name().toString();
    }
}
