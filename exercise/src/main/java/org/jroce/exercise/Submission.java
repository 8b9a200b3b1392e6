package org.jroce.exercise;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.ControllerSetup;
import org.jroce.verbs.internal.plugin.SourceCompiler;

/** A student's folder, compiled. */
public final class Submission {
    private static final int MAX_FILES = 50;

    private final Path mainFile;
    private final Set<String> classNames;
    private final Constructor<?> constructor;

    /** @throws IllegalArgumentException if it does not compile or lacks its class, saying why */
    public Submission(Exercise exercise, Path folder) throws IOException {
        this.mainFile = folder.resolve(exercise.fileName());
        if (!Files.isRegularFile(mainFile)) {
            throw new IllegalArgumentException("there is no file " + mainFile);
        }
        SourceCompiler compiled = exercise.scenario() == null
                ? new SourceCompiler("the code", sourcesIn(folder), exercise.api())
                : new SourceCompiler("the file, which must hold all your code,", List.of(mainFile), exercise.api());
        compiled.setDefaultAssertionStatus(true);
        this.classNames = Set.copyOf(compiled.classNames());
        // An IDE may have put the class into a package.
        String name = classNames.stream()
                .filter(each -> ("." + each).endsWith("." + exercise.className()))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException(mainFile + " must have a class " + exercise.className()));
        Class<?> type = load(name, compiled);
        if (!exercise.api().isAssignableFrom(type) || Modifier.isAbstract(type.getModifiers())) {
            throw new IllegalArgumentException(
                    name + " must implement " + exercise.api().getName() + ", and not be abstract");
        }
        this.constructor = Stream.of(type.getDeclaredConstructors())
                .filter(each -> each.getParameterCount() == 0
                        || (exercise.api() == Controller.class
                                && List.of(each.getParameterTypes()).equals(List.of(ControllerSetup.class))))
                .max(Comparator.comparingInt(Constructor::getParameterCount))
                .orElseThrow(() -> new IllegalArgumentException(name + " needs the constructor that its skeleton had"));
        constructor.setAccessible(true);
    }

    /** Editors and macOS leave hidden copies beside a file. */
    private static List<Path> sourcesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            List<Path> sources = files.filter(
                            file -> file.getFileName().toString().matches("[^.].*\\.java"))
                    .filter(Files::isRegularFile)
                    .limit(MAX_FILES + 1)
                    .sorted()
                    .toList();
            if (sources.size() > MAX_FILES) {
                throw new IllegalArgumentException(folder + " may have at most " + MAX_FILES + " Java files");
            }
            return sources;
        }
    }

    private static Class<?> load(String name, ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException | LinkageError | SecurityException e) {
            throw new IllegalArgumentException(name + " cannot be loaded: " + e, e);
        }
    }

    public Path mainFile() {
        return mainFile;
    }

    /** @param offered is passed to a constructor that takes it */
    public <T> T newInstance(Class<T> api, Object... offered) {
        try {
            return api.cast(constructor.newInstance(Arrays.copyOf(offered, constructor.getParameterCount())));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The innermost line of the student's own code, such as {@code MyIcrc.icrc (MyIcrc.java:12)}. */
    public Optional<String> ownLineIn(StackTraceElement[] stack) {
        return Stream.of(stack)
                .filter(frame -> classNames.contains(frame.getClassName()))
                .findFirst()
                .map(frame -> frame.getClassName() + "." + frame.getMethodName() + " (" + frame.getFileName() + ":"
                        + frame.getLineNumber() + ")");
    }
}
