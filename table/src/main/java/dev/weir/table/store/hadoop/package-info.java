/** S3, HDFS and ADLS, through Hadoop's clients and its configuration. Nothing here loads for a local warehouse. */
@NullMarked
package dev.weir.table.store.hadoop;

import org.jspecify.annotations.NullMarked;
