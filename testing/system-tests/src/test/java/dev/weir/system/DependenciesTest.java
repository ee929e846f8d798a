package dev.weir.system;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DependenciesTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.weir");

    @ParameterizedTest
    @CsvSource({
        "base, base",
        "columnar, base columnar",
        "dialect, base columnar dialect",
        "table, base columnar table",
        "formats, base columnar formats",
        "ingest, base columnar dialect table formats ingest",
        "compactor, base columnar table compactor",
        "sync, base columnar table sync",
        "load, base columnar table formats load",
        "sql, base columnar dialect table formats load sql",
        "keyed, base columnar dialect table sql keyed",
        "sandbox, sandbox"
    })
    void aModuleUsesOnlyThoseBelowIt(String module, String allowed) {
        ArchRuleDefinition.noClasses()
                .that()
                .resideInAPackage("dev.weir." + module + "..")
                .should()
                .dependOnClassesThat(JavaClass.Predicates.resideInAPackage("dev.weir..")
                        .and(JavaClass.Predicates.resideOutsideOfPackages(packages(allowed))))
                .check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "org.apache.kafka, ingest cli sandbox",
        "org.apache.hadoop.hive.metastore, sync sandbox",
        "org.apache.hadoop.fs, table.store sandbox load",
        "java.sql, dialect sql sandbox testkit",
        "picocli, cli sandbox",
        "io.confluent, nowhere"
    })
    void aLibraryStaysWhereItBelongs(String library, String users) {
        ArchRuleDefinition.noClasses()
                .that()
                .resideOutsideOfPackages(packages(users))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library + "..")
                .check(PRODUCT);
    }

    @Test
    void onlyTheSupervisorMakesThreads() {
        String makers =
                "java.lang.(Thread|ThreadGroup)|java.util.Timer|java.util.concurrent.(FutureTask|.*Executor|ForkJoin.*)";
        ArchRuleDefinition.noClasses()
                .that()
                .resideOutsideOfPackages(packages("base sandbox testkit"))
                .should()
                .callCodeUnitWhere(DescribedPredicate.describe(
                        "a thread is made, or work is handed to one",
                        call -> (call.getName().equals("<init>")
                                        && call.getTargetOwner().getName().matches(makers))
                                || call.getTarget()
                                        .getFullName()
                                        .matches("java.util.concurrent.(Executors|.*ExecutorService|ForkJoin\\w*)\\..*"
                                                + "|java.util.concurrent.Completable\\w+\\.\\w+Async\\(.*"
                                                + "|java.*\\.(parallel|parallelStream|addShutdownHook)\\(.*")))
                .check(PRODUCT);
    }

    @Test
    void onlySyncLooksBehindTheTableInterface() {
        ArchRuleDefinition.noClasses()
                .that()
                .resideInAnyPackage(packages("ingest compactor load sql keyed cli"))
                .should()
                .accessClassesThat()
                .haveNameMatching("dev.weir.table.(Layout|Staging|ledger.Ledger)")
                .check(PRODUCT);
    }

    @Test
    void noPackagesFormACycle() {
        SlicesRuleDefinition.slices()
                .matching("dev.weir.(**)")
                .should()
                .beFreeOfCycles()
                .check(PRODUCT);
    }

    private static String[] packages(String names) {
        return Stream.of(names.split(" "))
                .map(name -> "dev.weir." + name + "..")
                .toArray(String[]::new);
    }
}
