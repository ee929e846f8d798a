/** A real Kafka broker and a real Hive Metastore on loopback. */
@NullMarked
package dev.weir.sandbox;

import org.jspecify.annotations.NullMarked;
