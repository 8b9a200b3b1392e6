package org.jroce.verbs.internal.plugin;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles a plug-in or an exercise in memory, and loads its classes. */
public final class SourceCompiler extends ClassLoader {
    private static final int MAX_ERRORS = 10;
    private static final long MAX_SOURCE_BYTES = 1 << 20;

    private final Map<String, ByteArrayOutputStream> classFiles = new TreeMap<>();

    /**
     * @param what names the code in a message
     * @param api the code may use what is in this interface's jar
     * @throws IllegalArgumentException with the compiler's errors
     */
    public SourceCompiler(String what, List<Path> sources, Class<?> api) throws IOException {
        super(api.getClassLoader());
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) {
            throw new IllegalArgumentException(
                    sources.get(0) + ": this Java has no compiler. Run jroce on a JDK, or give the plug-in as a jar");
        }
        Map<JavaFileObject, Path> units = new LinkedHashMap<>();
        for (Path source : sources) {
            units.put(sourceOf(source), source);
        }
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(diagnostics, null, null)) {
            files.setLocationFromPaths(StandardLocation.CLASS_PATH, List.of(locationOf(api)));
            files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of());
            List<String> options = List.of("-g", "-proc:none", "-nowarn");
            if (!compiler.getTask(
                            null, keepingClasses(files), diagnostics, options, null, new ArrayList<>(units.keySet()))
                    .call()) {
                throw new IllegalArgumentException(diagnostics.getDiagnostics().stream()
                        .filter(each -> each.getKind() == Diagnostic.Kind.ERROR)
                        .limit(MAX_ERRORS)
                        .map(each -> units.get(each.getSource()) + ":" + each.getLineNumber() + ": "
                                + each.getMessage(Locale.ROOT))
                        .collect(Collectors.joining("\n", what + " does not compile:\n", "")));
            }
        }
    }

    public Set<String> classNames() {
        return classFiles.keySet();
    }

    private static Path locationOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    /** The file need not be named after its class, as with {@code java FILE}. */
    private static JavaFileObject sourceOf(Path file) throws IOException {
        if (Files.size(file) > MAX_SOURCE_BYTES) {
            throw new IllegalArgumentException(file + ": a source file may have at most 1 MiB");
        }
        String text;
        try {
            text = Files.readString(file).replaceFirst("^\\uFEFF", "");
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(file + ": it is not UTF-8 text; save it as that", e);
        }
        return new SimpleJavaFileObject(file.toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }

            @Override
            public boolean isNameCompatible(String simpleName, Kind kind) {
                return !simpleName.endsWith("-info");
            }
        };
    }

    private JavaFileManager keepingClasses(JavaFileManager files) {
        return new ForwardingJavaFileManager<>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location location, String className, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(sibling.toUri(), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        return classFiles.computeIfAbsent(className, name -> new ByteArrayOutputStream());
                    }
                };
            }
        };
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        ByteArrayOutputStream classFile = classFiles.get(name);
        if (classFile == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, classFile.toByteArray(), 0, classFile.size());
    }

    /** The file's own classes come first, so that a changed copy of a built-in algorithm is the one that runs. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            if (!classFiles.containsKey(name)) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded == null ? findClass(name) : loaded;
        }
    }
}
