package dev.weir.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CrewTest {
    /** Each stands for a thread that has been asked for. */
    private final List<Runnable> threads = new ArrayList<>();

    private final List<Integer> done = new ArrayList<>();

    private void submitFive(Duration patience) {
        Crew crew = new Crew(threads::add, 2, patience);
        IntStream.range(0, 5).forEach(i -> crew.execute(() -> done.add(i)));
    }

    @Test
    void tasksWaitInOrderForAFewThreads() {
        submitFive(Duration.ofHours(1));
        assertThat(threads).hasSize(2);
        threads.get(0).run();
        assertThat(done).containsExactly(0, 2, 3, 4);
    }

    @Test
    void tasksThatTakeTooLongHoldBackNoOther() {
        submitFive(Duration.ZERO);
        assertThat(threads).hasSize(5);
    }

    @Test
    void anInterruptEndsWithItsTask() {
        Crew crew = new Crew(threads::add, 1, Duration.ofHours(1));
        crew.execute(() -> Thread.currentThread().interrupt());
        crew.execute(() -> done.add(Thread.interrupted() ? 1 : 0));
        threads.get(0).run();
        assertThat(done).containsExactly(0);
    }
}
