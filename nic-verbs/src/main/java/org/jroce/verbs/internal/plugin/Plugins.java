package org.jroce.verbs.internal.plugin;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import org.jroce.cc.Algorithm;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.ControllerSetup;

/** Finds the one {@link Controller} in a plug-in, and makes an algorithm of it that is named after its class. */
public final class Plugins {

    /** A study reads its scenario again for each run, and compiling takes a second. */
    private static final Map<PluginVersion, Algorithm> LOADED = new ConcurrentHashMap<>();

    private record PluginVersion(Path file, FileTime modified, long bytes) {}

    private Plugins() {}

    /** @throws IllegalArgumentException if the file is no usable plug-in, saying why */
    public static Algorithm load(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new IllegalArgumentException(file + ": there is no such file");
        }
        try {
            PluginVersion version =
                    new PluginVersion(file.toRealPath(), Files.getLastModifiedTime(file), Files.size(file));
            Algorithm known = LOADED.get(version);
            Algorithm algorithm = known == null ? algorithmOf(file, controllerIn(file)) : known;
            LOADED.put(version, algorithm);
            return algorithm;
        } catch (ZipException e) {
            throw new IllegalArgumentException(file + ": it is no jar: " + e.getMessage(), e);
        } catch (IOException e) {
            throw new IllegalArgumentException(file + ": it cannot be read: " + e, e);
        }
    }

    private static Class<?> controllerIn(Path file) throws IOException {
        String name = file.toString().toLowerCase(Locale.ROOT);
        if (name.endsWith(".java")) {
            SourceCompiler compiled = new SourceCompiler("the plug-in", List.of(file), Controller.class);
            return onlyController(file, compiled, compiled.classNames());
        }
        if (!name.endsWith(".jar")) {
            throw new IllegalArgumentException(file + ": a plug-in is one .java file or a .jar");
        }
        try (JarFile jar = new JarFile(file.toFile())) {
            // A jar may have been packed with jroce's own classes.
            List<String> classNames = jar.stream()
                    .map(ZipEntry::getName)
                    .filter(entry -> entry.endsWith(".class") && !entry.contains("-"))
                    .filter(entry -> Controller.class.getClassLoader().getResource(entry) == null)
                    .map(entry -> entry.substring(0, entry.lastIndexOf('.')).replace('/', '.'))
                    .toList();
            URL[] urls = {file.toUri().toURL()};
            return onlyController(file, new URLClassLoader(urls, Controller.class.getClassLoader()), classNames);
        }
    }

    private static Class<?> onlyController(Path file, ClassLoader loader, Collection<String> classNames) {
        List<Class<?>> found = new ArrayList<>();
        String unloadable = "";
        for (String name : classNames) {
            try {
                Class<?> type = Class.forName(name, false, loader);
                if (Controller.class.isAssignableFrom(type)
                        && !Modifier.isAbstract(type.getModifiers())
                        && !type.isAnonymousClass()) {
                    found.add(type);
                }
            } catch (ClassNotFoundException | LinkageError e) {
                unloadable = ". " + name + " cannot be loaded: " + e; // It may be a library's class that is never used.
            }
        }
        if (found.size() != 1) {
            throw new IllegalArgumentException(
                    file + ": it must have one class that implements " + Controller.class.getName()
                            + ", and has "
                            + (found.isEmpty()
                                    ? "none" + unloadable
                                    : found.stream().map(Class::getName).toList()));
        }
        return found.get(0);
    }

    private static Algorithm algorithmOf(Path file, Class<?> type) {
        Constructor<?> constructor = Stream.of(type.getDeclaredConstructors())
                .filter(each -> each.getParameterCount() == 0
                        || List.of(each.getParameterTypes()).equals(List.of(ControllerSetup.class)))
                .max(Comparator.comparingInt(Constructor::getParameterCount))
                .orElseThrow(() -> new IllegalArgumentException(
                        file + ": " + type.getName() + " needs a constructor that takes a ControllerSetup or nothing"));
        constructor.setAccessible(true);
        String name = type.getSimpleName().toLowerCase(Locale.ROOT);
        if (name.equals("dcqcn") || name.equals("none")) {
            throw new IllegalArgumentException(file + ": the name " + name + " is taken. Call the class My"
                    + type.getSimpleName() + ", for example");
        }
        return Algorithm.of(name, setup -> construct(constructor, setup));
    }

    private static Controller construct(Constructor<?> constructor, ControllerSetup setup) {
        try {
            return (Controller)
                    (constructor.getParameterCount() == 0 ? constructor.newInstance() : constructor.newInstance(setup));
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
