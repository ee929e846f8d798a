package dev.weir.ingest;

import java.nio.file.Path;
import java.util.Map;

/**
 * What all of a worker's tables share.
 *
 * @param kafka client properties
 * @param bufferBytes the heap that buffers may fill before they spill
 * @param scratch a local directory to spill into
 */
public record WorkerSettings(Map<String, String> kafka, long bufferBytes, Path scratch) {}
