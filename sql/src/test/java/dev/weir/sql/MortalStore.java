package dev.weir.sql;

import dev.weir.table.store.LocalStore;
import dev.weir.table.store.Store;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** The local store of a process that is killed. Once its writes have run out, the last one lands or does not, and it does nothing more. */
final class MortalStore {
    static final class Killed extends Error {}

    private static final Set<String> WRITES = Set.of("create", "createIfAbsent", "put", "move", "copy", "delete");

    private MortalStore() {}

    static Store of(AtomicInteger writesLeft, boolean lastLands) {
        Store local = new LocalStore();
        return (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(), new Class<?>[] {Store.class}, (self, method, arguments) -> {
                    if (method.getName().equals("equals")) {
                        return self == arguments[0];
                    }
                    int turn = WRITES.contains(method.getName()) ? writesLeft.decrementAndGet() : 1;
                    if (turn < 0
                            || (turn == 0 && (!lastLands || method.getName().equals("create")))) {
                        throw new Killed();
                    }
                    try {
                        Object result = method.invoke(local, arguments);
                        if (turn == 0) {
                            throw new Killed();
                        }
                        return result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
