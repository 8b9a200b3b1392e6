package org.jroce.compatibility;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Prints one line for each public type and member of the public packages. An inherited member is listed under each
 * class that has it, so moving a method to a superclass changes no line.
 */
public final class ApiListing {
    private static final String PACKAGE = "org.jroce.verbs.";
    private static final Set<Class<?>> JDK_BASE_CLASSES = Set.of(Object.class, Enum.class, Throwable.class);

    private ApiListing() {}

    /** The arguments are the jars that hold those packages, which must also be on the class path. */
    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        Set<String> lines = new TreeSet<>();
        for (String path : arguments) {
            try (JarFile jar = new JarFile(path)) {
                for (String file : jar.stream().map(JarEntry::getName).toList()) {
                    if (file.matches("org/jroce/(verbs|cc/api)/[^/]+\\.class")) {
                        Class<?> type = Class.forName(file.replace(".class", "").replace('/', '.'));
                        if (isPublic(type)) {
                            describe(type).forEach(fact -> lines.add(type.getName() + ": " + fact));
                        }
                    }
                }
            }
        }
        lines.forEach(line -> System.out.println(line.replace(PACKAGE, "").replace("java.lang.", "")));
    }

    private static boolean isPublic(Class<?> type) {
        Class<?> outer = type.getEnclosingClass();
        return Modifier.isPublic(type.getModifiers()) && (outer == null || isPublic(outer));
    }

    private static List<String> describe(Class<?> type) throws IllegalAccessException {
        List<String> facts = new ArrayList<>();
        for (Class<?> base : List.of(Object.class, AutoCloseable.class, RuntimeException.class, Record.class)) {
            if (base.isAssignableFrom(type)) {
                facts.add("is " + base.getName());
            }
        }
        for (Field field : type.getFields()) {
            boolean isStatic = Modifier.isStatic(field.getModifiers());
            // The compiler copies a constant's value into the user's program, so the value is part of the API.
            String value = isStatic && field.getType().isPrimitive() ? " = " + field.get(null) : "";
            facts.add(
                    (isStatic ? "static " : "") + field.getGenericType().getTypeName() + " " + field.getName() + value);
        }
        for (Constructor<?> constructor : type.getConstructors()) {
            facts.add("new" + signature(constructor.getGenericParameterTypes(), constructor.getExceptionTypes()));
        }
        for (Method method : type.getMethods()) {
            if (!JDK_BASE_CLASSES.contains(method.getDeclaringClass()) && !overridesObject(method)) {
                facts.add((Modifier.isStatic(method.getModifiers()) ? "static " : "")
                        + method.getGenericReturnType().getTypeName() + " " + method.getName()
                        + signature(method.getGenericParameterTypes(), method.getExceptionTypes()));
            }
        }
        return facts;
    }

    private static boolean overridesObject(Method method) {
        return Set.of("equals", "hashCode", "toString").contains(method.getName());
    }

    private static String signature(Type[] parameters, Type[] exceptions) {
        return "(" + names(parameters) + ")" + (exceptions.length == 0 ? "" : " throws " + names(exceptions));
    }

    private static String names(Type[] types) {
        return Stream.of(types).map(Type::getTypeName).collect(Collectors.joining(", "));
    }
}
