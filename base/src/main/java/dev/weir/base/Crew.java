package dev.weir.base;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs tasks in order on a few threads. A task that takes too long stops counting, so it holds back no other. */
public final class Crew implements Executor {
    private final Executor threads;
    private final int size;
    private final long patienceNanos;
    private final Deque<Runnable> waiting = new ArrayDeque<>();
    /** When each thread began its task. */
    private final Map<Object, Long> began = new HashMap<>();

    public Crew(Executor threads, int size, Duration patience) {
        this.threads = threads;
        this.size = size;
        this.patienceNanos = patience.toNanos();
    }

    @Override
    public synchronized void execute(Runnable task) {
        waiting.add(task);
        relieve();
    }

    /** Gives waiting tasks the places of those that have taken too long. Call it now and then. */
    public synchronized void relieve() {
        while (!waiting.isEmpty() && hasRoom()) {
            Object hand = new Object();
            Runnable first = waiting.remove();
            began.put(hand, System.nanoTime());
            threads.execute(() -> work(hand, first));
        }
    }

    private boolean hasRoom() {
        long now = System.nanoTime();
        return began.size() < size
                || began.values().stream()
                                .filter(at -> now - at < patienceNanos)
                                .count()
                        < size;
    }

    private void work(Object hand, Runnable first) {
        for (Runnable task = first; task != null; task = next(hand)) {
            task.run();
            // An interrupt was meant for that task.
            Thread.interrupted();
        }
    }

    private synchronized @Nullable Runnable next(Object hand) {
        began.remove(hand);
        if (waiting.isEmpty() || !hasRoom()) {
            return null;
        }
        began.put(hand, System.nanoTime());
        return waiting.remove();
    }
}
