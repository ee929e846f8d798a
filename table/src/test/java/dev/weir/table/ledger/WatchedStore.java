package dev.weir.table.ledger;

import dev.weir.table.store.LocalStore;
import dev.weir.table.store.Store;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;

/** A local store whose calls a test can count, or make fail. */
final class WatchedStore {
    interface Interceptor {
        Object around(String method, String path, Callable<Object> call) throws Exception;
    }

    private WatchedStore() {}

    static Store of(Interceptor interceptor) {
        LocalStore local = new LocalStore();
        return (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(),
                new Class<?>[] {Store.class},
                (proxy, method, arguments) -> interceptor.around(method.getName(), (String) arguments[0], () -> {
                    try {
                        return method.invoke(local, arguments);
                    } catch (InvocationTargetException e) {
                        throw (Exception) e.getCause();
                    }
                }));
    }
}
