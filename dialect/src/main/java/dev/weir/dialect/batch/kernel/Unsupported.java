package dev.weir.dialect.batch.kernel;

/** Some part of the expression has no kernel. */
final class Unsupported extends RuntimeException {
    Unsupported() {
        super(null, null, false, false);
    }

    static void unless(boolean supported) {
        if (!supported) {
            throw new Unsupported();
        }
    }
}
