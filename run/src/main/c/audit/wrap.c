/*
 * Wraps a function by changing its address in this process's copy of the C library's symbol table. The usual ways each
 * miss some programs: AddressSanitizer refuses LD_PRELOAD, and the loader does not call la_symbind for code that was
 * compiled with -fno-plt, as all of conda-forge is.
 */
#include <sys/mman.h>
#include <sys/syscall.h>

#include "audit.h"

long system_call(long number, long a, long b, long c) {
#if defined(__x86_64__)
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return x0;
#else
#error "jroce runs on x86-64 and on 64-bit Arm"
#endif
}

uintptr_t dynamic_value(struct link_map *library, long tag) {
    ElfW(Dyn) *entry = library->l_ld;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL) {
        entry++;
    }
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The symbol table is in the segment that the library begins with. */
static bool set_writable(struct link_map *library, bool is_writable) {
    ElfW(Ehdr) *file = (ElfW(Ehdr) *)library->l_addr;
    ElfW(Phdr) *segment = (ElfW(Phdr) *)(library->l_addr + file->e_phoff);
    while (segment->p_type != PT_LOAD) {
        segment++;
    }
    int protection = PROT_READ | (is_writable ? PROT_WRITE : segment->p_flags & PF_X ? PROT_EXEC : 0);
    return system_call(SYS_mprotect, library->l_addr, segment->p_memsz, protection) == 0;
}

/* Returns the first symbol in the name's bucket of the GNU hash table, and the hashes from there on. The lowest bit of
 * a hash marks the end of the bucket. */
static uint32_t find_bucket(const uint32_t *table, const char *name, const uint32_t **hashes) {
    uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2], hash = 5381;
    const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)&table[4] + filter_words);
    for (; *name; name++) {
        hash = hash * 33 + (unsigned char)*name;
    }
    uint32_t first = buckets[hash % bucket_count];
    *hashes = &buckets[bucket_count] + first - first_hashed;
    return first;
}

void wrap_functions(struct link_map *libc, const struct wrapper *wrappers, size_t count) {
    ElfW(Sym) *symbols = (void *)dynamic_value(libc, DT_SYMTAB);
    const char *names = (void *)dynamic_value(libc, DT_STRTAB);
    const uint32_t *table = (void *)dynamic_value(libc, DT_GNU_HASH), *hash;
    if (!table || !set_writable(libc, true)) {
        return;
    }
    for (const struct wrapper *each = wrappers; each < wrappers + count; each++) {
        uint32_t first = find_bucket(table, each->name, &hash);
        for (ElfW(Sym) *symbol = &symbols[first]; first; symbol++) {
            /* A function may have several versions. Those with one address share a wrapper, which hides their size. */
            void *address = (void *)(libc->l_addr + symbol->st_value);
            if (symbol->st_size && equals(names + symbol->st_name, each->name) &&
                (!*each->original || *each->original == address)) {
                *each->original = address;
                symbol->st_value = (ElfW(Addr))each->function - libc->l_addr;
                symbol->st_size = 0;
            }
            if (*hash++ & 1) {
                break;
            }
        }
    }
    set_writable(libc, false);
}
