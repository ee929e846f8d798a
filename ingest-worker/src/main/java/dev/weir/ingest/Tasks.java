package dev.weir.ingest;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/** Waits for work on other threads, and throws what it threw. */
final class Tasks {
    private Tasks() {}

    /** Lets every task end before it throws. */
    static <T> void all(ExecutorService threads, List<Callable<T>> tasks) throws IOException {
        try {
            for (Future<T> task : threads.invokeAll(tasks)) {
                await(task);
            }
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    static void await(Future<?> task) throws IOException {
        try {
            task.get();
        } catch (InterruptedException e) {
            throw interrupted();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            throw new IllegalStateException(e.getCause());
        }
    }

    private static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException();
    }
}
