package dev.weir.base;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Cores that busy threads may take help from, for a moment at a time. However many ask, no more help at once. */
public final class SpareCores {
    private final Semaphore free;

    public SpareCores(int count) {
        this.free = new Semaphore(count);
    }

    /** How many no one is using. */
    public int free() {
        return free.availablePermits();
    }

    /** As {@link Parallel#forEach}, on this thread and whichever cores are free. */
    public <T> void forEach(List<T> items, Parallel.Action<T> action) throws IOException {
        int taken = 0;
        while (taken < items.size() - 1 && free.tryAcquire()) {
            taken++;
        }
        try {
            Parallel.forEach(items, 1 + taken, action);
        } finally {
            free.release(taken);
        }
    }
}
