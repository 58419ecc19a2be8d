#include "decoder/page/document.h"

#include <gio/gio.h>

/* Makefile.inc makes these from the files in this folder. */
extern const unsigned char page_markup[], page_style[], page_script[];

/* In base 64, no name from the profiled program can end the element that holds it. */
static char *pack(JsonObject *data)
{
    g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), data);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(JsonGenerator) generator = json_generator_new();
    json_generator_set_root(generator, node);
    json_generator_to_gstring(generator, text);
    g_string_replace(text, "\x1f", "\\u001f", 0); /* JSON-GLib leaves it bare */

    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
    g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(gzip));
    g_output_stream_write_all(stream, text->str, text->len, NULL, NULL, NULL);
    g_output_stream_close(stream, NULL, NULL);
    return g_base64_encode(g_memory_output_stream_get_data(G_MEMORY_OUTPUT_STREAM(memory)),
                           g_memory_output_stream_get_data_size(G_MEMORY_OUTPUT_STREAM(memory)));
}

/* The content security policy lets only the script with this hash run. */
static char *script_hash(void)
{
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, page_script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

void write_document(FILE *out, JsonObject *data)
{
    g_autofree char *packed = pack(data);
    g_autofree char *hash = script_hash();
    g_autoptr(GString) page = g_string_new((const char *)page_markup);
    g_string_replace(page, "@HASH@", hash, 1);
    g_string_replace(page, "/*STYLE*/", (const char *)page_style, 1);
    g_string_replace(page, "/*SCRIPT*/", (const char *)page_script, 1);
    g_string_replace(page, "@DATA@", packed, 1);
    fputs(page->str, out);
}
