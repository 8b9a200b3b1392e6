/** What a student implements. Homework that is written against these types must keep compiling. */
@NullMarked
package org.jroce.exercise.api;

import org.jspecify.annotations.NullMarked;
