package org.jroce.fabric.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;

/** SHA-256 over a sequence of texts and files. */
final class Checksum {
    private static final int KEPT_BYTES = 16;

    private final MessageDigest digest = DigestUtils.getSha256Digest();

    /** Its length goes first, so that no two sequences run together into the same bytes. */
    Checksum add(Object text) {
        String own = text.toString();
        digest.update((own.length() + ":" + own).getBytes(UTF_8));
        return this;
    }

    Checksum addContentsOf(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return add(DigestUtils.sha256Hex(in));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + file, e);
        }
    }

    String hex() {
        return HexFormat.of().formatHex(digest.digest(), 0, KEPT_BYTES);
    }
}
