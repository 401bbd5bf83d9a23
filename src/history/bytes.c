#include "history/bytes.h"

enum {
    MAX_MASK_RUNS = 63, /* with more runs, a bitmap is shorter */
    LONGEST_VARINT = 10
};

unsigned char *sqe_write_space(sqe_writer *writer, size_t size)
{
    /* The spare byte gives even an empty writer an array to point into. */
    if (writer->failed || !SQE_RESERVE(writer->memory, &writer->bytes, size + 1)) {
        writer->failed = true;
        return NULL;
    }
    writer->bytes.count += size;
    return writer->bytes.items + writer->bytes.count - size;
}

void sqe_write_bytes(sqe_writer *writer, const void *bytes, size_t size)
{
    unsigned char *space = sqe_write_space(writer, size);
    if (space)
        sqe_copy_small(space, bytes, size);
}

void sqe_write_fixed(sqe_writer *writer, uint64_t number, size_t size)
{
    unsigned char *space = sqe_write_space(writer, size);
    for (size_t i = 0; space && i < size; i++, number >>= 8)
        space[i] = (unsigned char)number;
}

void sqe_write_varint(sqe_writer *writer, uint64_t number)
{
    unsigned char bytes[LONGEST_VARINT];
    size_t count = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[count++] = (unsigned char)(number | 0x80);
    bytes[count++] = (unsigned char)number;
    sqe_write_bytes(writer, bytes, count);
}

void sqe_write_name(sqe_writer *writer, const char *name)
{
    sqe_write_bytes(writer, name, strlen(name) + 1);
}

void sqe_write_mask(sqe_writer *writer, const sqe_mask *mask)
{
    uint32_t runs = sqe_mask_run_count(mask);
    if (runs > MAX_MASK_RUNS) {
        sqe_write_varint(writer, 0);
        for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
            sqe_write_fixed(writer, sqe_mask_group(mask, g), 8);
        return;
    }
    sqe_write_varint(writer, runs + 1);
    for (uint32_t end = 0; runs > 0; runs--) {
        uint32_t start = sqe_mask_next(mask, end);
        sqe_write_varint(writer, start - end);
        end = sqe_mask_next_gap(mask, start);
        sqe_write_varint(writer, end - start);
    }
}

const unsigned char *sqe_read_bytes(sqe_reader *reader, size_t size)
{
    if (reader->failed || size > reader->left) {
        reader->failed = true;
        return NULL;
    }
    const unsigned char *bytes = reader->next;
    reader->next += size;
    reader->left -= size;
    return bytes;
}

uint64_t sqe_read_fixed(sqe_reader *reader, size_t size)
{
    const unsigned char *bytes = sqe_read_bytes(reader, size);
    uint64_t number = 0;
    while (bytes && size-- > 0)
        number = number << 8 | bytes[size];
    return number;
}

uint64_t sqe_read_varint(sqe_reader *reader, uint64_t limit)
{
    uint64_t number = 0;
    for (uint32_t shift = 0; shift < 64; shift += 7) {
        uint64_t byte = sqe_read_fixed(reader, 1);
        number |= (byte & 0x7f) << shift;
        if (reader->failed || number > limit || (shift == 63 && byte > 1))
            break;
        if (byte < 0x80)
            return number;
    }
    reader->failed = true;
    return 0;
}

const char *sqe_read_name(sqe_reader *reader)
{
    const unsigned char *end = reader->left ? memchr(reader->next, 0, reader->left) : NULL;
    const unsigned char *name =
        sqe_read_bytes(reader, end ? (size_t)(end - reader->next) + 1 : SIZE_MAX);
    return name ? (const char *)name : "";
}

sqe_mask sqe_read_mask(sqe_reader *reader)
{
    sqe_mask mask = {{0}};
    uint64_t form = sqe_read_varint(reader, MAX_MASK_RUNS + 1);
    for (uint32_t g = 0; form == 0 && g < SQE_PAGE_GROUPS; g++)
        sqe_mask_set_group(&mask, g, sqe_read_fixed(reader, 8));
    for (uint32_t end = 0; form > 1; form--) {
        uint32_t start = end + (uint32_t)sqe_read_varint(reader, SQE_PAGE_SLOTS - end);
        end = start + (uint32_t)sqe_read_varint(reader, SQE_PAGE_SLOTS - start);
        sqe_mask_add_range(&mask, start, end);
    }
    return mask;
}
