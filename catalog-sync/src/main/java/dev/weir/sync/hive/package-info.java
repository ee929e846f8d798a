/** The Hive Metastore, versions 2.3 to 4, over Thrift. */
@NullMarked
package dev.weir.sync.hive;

import org.jspecify.annotations.NullMarked;
