package org.jroce.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.agrona.concurrent.SystemNanoClock;
import org.jroce.verbs.DeviceOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final Set<String> PUBLIC = Set.of("org.jroce.verbs", "org.jroce.cc.api");
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("org.jroce");

    @ParameterizedTest
    @CsvSource({
        "core,core",
        "cc,cc core",
        "transport,transport cc core",
        "linux,linux core",
        "verbs,verbs transport cc linux core",
        "report,report core",
        "run,run verbs transport linux core",
        "fabric,fabric report verbs transport cc linux core",
        "net,net run fabric report verbs linux core",
        "perf,perf report verbs linux core",
        "inspect,inspect report core",
        "qp,qp perf report verbs linux core",
        "check,check qp perf report verbs linux core",
        "gen,gen stat perf fabric report verbs transport cc linux core",
        "learn,learn fabric report verbs transport cc core",
        "exercise,exercise learn fabric report verbs transport cc core",
        "demo,demo perf report verbs core",
        "doctor,doctor linux core",
        "stat,stat perf fabric report verbs linux core"
    })
    void eachModuleUsesOnlyThoseBelowIt(String module, String allowed) {
        String[] packages = Stream.of(allowed.split(" "))
                .map(name -> "org.jroce." + name + "..")
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage("org.jroce." + module + "..")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("org.jroce..").and(JavaClass.Predicates.resideOutsideOfPackages(packages)))
                .check(CLASSES);
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(CLASSES.stream().map(JavaClass::getSimpleName))
                .filteredOn(name -> !Set.of("", "package-info", "Builder").contains(name))
                .doesNotHaveDuplicates();
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("org.jroce.(**)")
                .should()
                .beFreeOfCycles()
                // The public API registers itself with Devices, which is the only way in for the other modules.
                .ignoreDependency(
                        JavaClass.Predicates.belongToAnyOf(DeviceOptions.class),
                        resideInAnyPackage("org.jroce.verbs.internal"))
                .check(CLASSES);
    }

    @Test
    void thePublicApiNamesNoInternalType() {
        List<JavaClass> api = CLASSES.stream()
                .filter(type -> PUBLIC.contains(type.getPackageName())
                        && type.getModifiers().contains(JavaModifier.PUBLIC))
                .toList();
        Stream<JavaClass> supertypes = api.stream().flatMap(type -> type.getAllClassesSelfIsAssignableTo().stream());
        Stream<JavaClass> inMembers = api.stream()
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> !Collections.disjoint(
                        member.getModifiers(), Set.of(JavaModifier.PUBLIC, JavaModifier.PROTECTED)))
                .flatMap(member -> member.getAllInvolvedRawTypes().stream());

        assertThat(Stream.concat(supertypes, inMembers)
                        .map(JavaClass::getPackageName)
                        .filter(name -> name.startsWith("org.")))
                .containsOnly("org.jroce.verbs", "org.jroce.cc.api");
    }

    @Test
    void theProtocolHasNoInputOutputThreadsClocksOrRandomnessOfItsOwn() {
        noClasses()
                .that()
                .resideInAnyPackage("org.jroce.cc..", "org.jroce.transport..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.io..",
                        "java.net..",
                        "java.nio.file..",
                        "java.nio.channels..",
                        "java.time..",
                        "java.security..",
                        "java.util.concurrent",
                        "java.util.concurrent.locks")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, Random.class, SplittableRandom.class, SystemNanoClock.class)
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .check(CLASSES);
    }

    @Test
    void theBuiltInAlgorithmsCouldBePlugins() {
        classes()
                .that()
                .resideInAPackage("org.jroce.cc.algorithm")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("org.jroce.cc.algorithm", "org.jroce.cc.api", "java..", "org.jspecify..", "")
                .check(CLASSES);
    }

    @Test
    void aSimulationNeedsNoLinux() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "org.jroce.fabric..", "org.jroce.learn..", "org.jroce.exercise..", "org.jroce.inspect..")
                .and()
                .resideOutsideOfPackage("org.jroce.fabric.live")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.jroce.linux..")
                .check(CLASSES);
    }

    @Test
    void onlyTheNativeModuleMakesSystemCalls() {
        noClasses()
                .that()
                .resideOutsideOfPackage("org.jroce.linux..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("jnr..", "com.kenai..")
                .check(CLASSES);
    }

    @Test
    void theGeneratorUsesOnlyThePublicApi() {
        classes()
                .that()
                .resideInAPackage("org.jroce.perf..")
                .and()
                .resideOutsideOfPackage("org.jroce.perf.hostpair")
                .and()
                .doNotHaveSimpleName("WarmUp")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "org.jroce.perf..",
                        "org.jroce.report",
                        "org.jroce.verbs",
                        "java..",
                        "jdk..",
                        "org.jspecify..",
                        "org.agrona",
                        "org.agrona.collections",
                        "org.HdrHistogram",
                        "com.fasterxml.jackson..",
                        "")
                .check(CLASSES);
    }

    @Test
    void thePublicApiNamesOnlyItsOwnTypesAndTheJdks() {
        assertThat(CLASSES.stream()
                        .filter(type -> PUBLIC.contains(type.getPackageName()))
                        .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(type -> type.getAllMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                        .filter(type -> !type.isPrimitive())
                        .map(JavaClass::getPackageName)
                        .distinct())
                .contains("org.jroce.verbs")
                .allMatch(name -> PUBLIC.contains(name) || name.startsWith("java."));
    }
}
