#include "decoder/model/source_names.h"

#include <string.h>

/* A generated name has the form <OWNER>SUFFIX. The owner is the method in the source, or another
 * generated name, or empty. The suffix says what was generated, and mostly ends in a number. */
enum kind {
    KIND_NONE,
    KIND_PLAIN, /* the source has a name for it, as for a class that is local to a file */
    KIND_LAMBDA,
    KIND_LOCAL_FUNCTION,
    KIND_FINALLY,
    KIND_ENTRY_POINT,
    KIND_STATE_MACHINE, /* this and the rest are classes */
    KIND_CLOSURE,
    KIND_LAMBDAS,
    KIND_ANONYMOUS_TYPE,
};

/* A row applies if only a number follows its suffix. */
static const struct form {
    const char *suffix;
    enum kind kind;
    enum state_machine machine;
} forms[] = {
    /* mcs */
    {"c__async", KIND_STATE_MACHINE, MACHINE_ASYNC},
    {"c__Iterator", KIND_STATE_MACHINE, MACHINE_ITERATOR},
    {"c__AnonStorey", KIND_CLOSURE, 0},
    {"__Finally", KIND_FINALLY, 0},
    {"__AnonType", KIND_ANONYMOUS_TYPE, 0},
    {"m__", KIND_LAMBDA, 0},
    /* Roslyn */
    {"m__Finally", KIND_FINALLY, 0},
    {"b__", KIND_LAMBDA, 0},
    {"d__", KIND_STATE_MACHINE, MACHINE_UNKNOWN},
    {"d", KIND_STATE_MACHINE, MACHINE_UNKNOWN},
    {"c__DisplayClass", KIND_CLOSURE, 0},
    {"c__", KIND_LAMBDAS, 0},
    {"c", KIND_LAMBDAS, 0},
    {"O", KIND_LAMBDAS, 0},
    {"f__AnonymousType", KIND_ANONYMOUS_TYPE, 0},
};

#define DIGITS "0123456789"
#define NUMBER DIGITS "ABCDEF_" /* mcs counts in hexadecimal, and Roslyn joins two numbers */
#define NAME_ENDS "<>`./:,()[]&* "

enum {
    LONGEST_OWNER = 1024, /* bounds the search for the end of each '<' in a damaged name */
    CHECKSUM_DIGITS = 64,
};

struct piece {
    const char *text;
    int length;
};

#define PIECE(piece) (piece).length, (piece).text

/* What one generated name says, or several that are nested in each other. */
struct generated {
    enum kind kind; /* of the innermost */
    enum state_machine machine;
    struct piece method;
    struct piece number; /* of the innermost */
    enum kind function;  /* KIND_LAMBDA or KIND_LOCAL_FUNCTION, if it is or belongs to one */
    struct piece function_name;
    struct piece serial; /* a number that is left out unless two names would be the same */
    struct piece owner;  /* of the innermost, as it is spelled */
};

static struct piece piece_between(const char *start, const char *end)
{
    return (struct piece){start, (int)(end - start)};
}

static gboolean piece_is(struct piece piece, const char *text)
{
    return (gsize)piece.length == strlen(text) && memcmp(piece.text, text, strlen(text)) == 0;
}

/* Returns the '>' that matches the '<' at AT, or null. */
static const char *closing_bracket(const char *at, gsize limit)
{
    for (int depth = 0; *at && limit-- > 0; at++)
        if ((depth += (*at == '<') - (*at == '>')) == 0)
            return at;
    return NULL;
}

static gboolean read_form(struct generated *name, struct piece suffix)
{
    for (const struct form *form = forms; form < forms + G_N_ELEMENTS(forms); form++) {
        if (!g_str_has_prefix(suffix.text, form->suffix))
            continue;
        const char *number = suffix.text + strlen(form->suffix);
        name->number = piece_between(number, suffix.text + suffix.length);
        if (strspn(number, NUMBER) < (gsize)name->number.length)
            continue;
        /* mcs puts a state machine inside a closure only for a lambda. */
        if (form->machine == MACHINE_ASYNC && name->kind == KIND_CLOSURE)
            name->function = KIND_LAMBDA;
        name->kind = form->kind;
        name->machine = form->machine;
        if (form->kind == KIND_LAMBDA) {
            name->function = KIND_LAMBDA;
            name->function_name = name->number;
        } else if (name->number.length > 0) {
            name->serial = name->number;
        }
        return TRUE;
    }
    return FALSE;
}

static gboolean read_suffix(struct generated *name, struct piece suffix)
{
    const char *end = suffix.text + suffix.length;
    if (piece_is(suffix, "$") && name->method.length > 0) {
        name->kind = KIND_PLAIN;
    } else if (suffix.length == 0 && piece_is(name->owner, "Main")) {
        name->kind = KIND_ENTRY_POINT;
    } else if (*suffix.text == 'F' && suffix.length > 1 + CHECKSUM_DIGITS + 2 &&
               strspn(suffix.text + 1, NUMBER) >= CHECKSUM_DIGITS + 2) {
        name->kind = KIND_PLAIN;
        name->method = piece_between(suffix.text + 1 + CHECKSUM_DIGITS + 2, end);
    } else if (g_str_has_prefix(suffix.text, "g__")) {
        const char *bar = memchr(suffix.text, '|', (gsize)suffix.length);
        name->kind = name->function = KIND_LOCAL_FUNCTION;
        name->function_name = piece_between(suffix.text + strlen("g__"), bar ? bar : end);
        name->serial = piece_between(bar ? bar + 1 : end, end);
    } else {
        return read_form(name, suffix);
    }
    return TRUE;
}

/* Adds the generated name at AT to NAME, and returns its end. Returns null if there is none. */
/* NOLINTNEXTLINE(misc-no-recursion): LONGEST_OWNER bounds the depth. */
static const char *read_generated(struct generated *name, const char *at)
{
    const char *close = *at == '<' ? closing_bracket(at, LONGEST_OWNER) : NULL;
    if (!close)
        return NULL;
    struct generated read = *name;
    struct piece owner = piece_between(at + 1, close);
    if (at[1] == '<' && read_generated(&read, at + 1) != close)
        return NULL;
    if (at[1] != '<' && owner.length > 0)
        read.method = owner;
    read.owner = owner;
    const char *end = close + 1 + strcspn(close + 1, NAME_ENDS);
    if (!read_suffix(&read, piece_between(close + 1, end)))
        return NULL;
    *name = read;
    return read.kind != KIND_PLAIN && *end == '`' ? end + 1 + strspn(end + 1, DIGITS) : end;
}

/* As read_generated(), for a class and the generated classes that are nested in it. */
static const char *read_class(struct generated *name, const char *at)
{
    const char *end = read_generated(name, at);
    while (end && name->kind != KIND_PLAIN && (*end == '/' || *end == '.') &&
           (at = read_generated(name, end + 1)))
        end = at;
    return end;
}

/* Roslyn writes dashes for the dots in the name of an interface's method. */
static void append_method(GString *out, struct piece method)
{
    for (int i = 0; i < method.length; i++)
        g_string_append_c(out, method.text[i] == '-' ? '.' : method.text[i]);
}

static void append_word(GString *out, const char *word, struct piece detail)
{
    g_string_append_printf(out, "%s%s", out->str[out->len - 1] == '[' ? "" : " ", word);
    if (detail.length > 0)
        g_string_append_printf(out, " %.*s", PIECE(detail));
}

/* MACHINE is what to call a state machine. */
static void append_label(GString *out, const struct generated *name, const char *machine,
                         gboolean is_numbered)
{
    static const char *const words[] = {[KIND_LAMBDA] = "lambda",
                                        [KIND_LOCAL_FUNCTION] = "local",
                                        [KIND_FINALLY] = "finally",
                                        [KIND_ENTRY_POINT] = "entry point",
                                        [KIND_CLOSURE] = "closure",
                                        [KIND_LAMBDAS] = "lambdas",
                                        [KIND_ANONYMOUS_TYPE] = "anonymous type"};
    gboolean is_function = name->kind == name->function;
    gboolean shows_number = name->kind != KIND_STATE_MACHINE && !is_function;
    g_string_append_c(out, '[');
    if (!is_function)
        append_word(out, name->kind == KIND_STATE_MACHINE ? machine : words[name->kind],
                    shows_number ? name->number : (struct piece){0});
    if (name->function && (is_function || name->kind == KIND_STATE_MACHINE))
        append_word(out, words[name->function], name->function_name);
    if (is_numbered && name->serial.length > 0 && !shows_number)
        g_string_append_printf(out, " #%.*s", PIECE(name->serial));
    g_string_append_c(out, ']');
}

/* OUT ends with the outer class and a separator, if the class is nested. */
static void append_class(GString *out, const struct generated *name, gboolean is_numbered)
{
    if (name->kind == KIND_PLAIN) {
        append_method(out, name->method);
        return;
    }
    if (out->len > 0 && strchr("./", out->str[out->len - 1])) {
        g_string_truncate(out, out->len - 1);
        append_method(g_string_append(out, name->method.length > 0 ? ":" : ""), name->method);
        g_string_append_c(out, ' ');
    }
    append_label(out, name, name->function ? "state machine of" : "state machine", is_numbered);
}

/* Any other '<' opens a list of generic arguments. */
static gboolean begins_name(const char *at, const char *start)
{
    return *at == '<' && (at == start || strchr("./:<,( ", at[-1]));
}

/* Appends TEXT, with each generated class in it renamed. */
static void append_classes(GString *out, struct piece text, gboolean is_numbered)
{
    for (const char *at = text.text; at < text.text + text.length;) {
        struct generated name = {0};
        const char *end = begins_name(at, text.text) ? read_class(&name, at) : NULL;
        if (end && (name.kind == KIND_PLAIN || name.kind >= KIND_STATE_MACHINE)) {
            append_class(out, &name, is_numbered);
            at = end;
        } else {
            g_string_append_c(out, *at++);
        }
    }
}

/* A method's name, taken apart. */
struct method {
    struct piece class;     /* the one in the source, without generic arguments */
    struct piece arguments; /* of the class and of any generated ones in it, without brackets */
    struct generated name;
    const char *rest; /* what follows the method's own name */
};

/* Returns whether NAME is that of a method that holds code from another one in the source. */
static gboolean read_method(struct method *method, const char *name)
{
    const char *colon = strchr(name, ':');
    if (!colon)
        return FALSE;
    const char *at = name;
    const char *end = NULL;
    while (at < colon && (*at != '<' || begins_name(at, name))) {
        struct generated class = {0};
        end = read_class(&class, at);
        if (end && class.kind != KIND_PLAIN && at > name && at[-1] == '/') {
            method->name = class;
            break;
        }
        at = end ? end : at + 1;
    }
    method->class = piece_between(name, method->name.kind ? at - 1 : at);
    at = method->name.kind ? end : at;
    if (*at == '<' && closing_bracket(at, G_MAXSIZE) == colon - 1)
        method->arguments = piece_between(at + 1, colon - 1);
    else if (at != colon)
        return FALSE;

    if (method->name.kind == KIND_STATE_MACHINE && g_str_equal(colon, ":MoveNext ()"))
        method->rest = "";
    else if ((method->rest = read_generated(&method->name, colon + 1)))
        return method->name.kind < KIND_STATE_MACHINE;
    return method->rest != NULL;
}

/* Takes the first COUNT off a list of generic arguments, and returns them. */
static struct piece take_arguments(struct piece *list, guint64 count)
{
    int length = 0;
    for (int depth = 0; count > 0 && length < list->length; length++) {
        char c = list->text[length];
        depth += (c == '<' || c == '[') - (c == '>' || c == ']');
        if (c == ',' && depth == 0 && --count == 0)
            break;
    }
    struct piece taken = {list->text, length};
    while (length < list->length && strchr(", ", list->text[length]))
        length++;
    if (length > 0)
        *list = (struct piece){list->text + length, list->length - length};
    return taken;
}

static void append_arguments(GString *out, struct piece list, gboolean is_numbered)
{
    if (list.length == 0)
        return;
    append_classes(g_string_append_c(out, '<'), list, is_numbered);
    g_string_append_c(out, '>');
}

static guint64 count_generic_parameters(struct piece class)
{
    guint64 count = 0;
    for (int i = 0; i < class.length; i++)
        if (class.text[i] == '`')
            count += g_ascii_strtoull(class.text + i + 1, NULL, 10);
    return count;
}

/* Neither a lambda nor Main can be an iterator. Without any caller, the name is the last hint. */
static const char *machine_word(const struct generated *name, enum state_machine by_callers)
{
    struct piece own = name->function ? name->function_name : name->method;
    int stem = own.length - (int)strlen("Async");
    enum state_machine machine = name->machine ? name->machine : by_callers;
    if (machine == MACHINE_ASYNC || name->function == KIND_LAMBDA ||
        piece_is(name->owner, "<Main>$"))
        return "async";
    if (machine == MACHINE_ITERATOR)
        return "iterator";
    return stem >= 0 && g_str_has_prefix(own.text + stem, "Async") ? "async" : "async or iterator";
}

/* A generated class has the generic parameters of its outer class, and then those of the method. */
static void append_source_method(GString *out, struct method *method, enum state_machine machine,
                                 gboolean is_numbered)
{
    guint64 count = count_generic_parameters(method->class);
    append_classes(out, method->class, is_numbered);
    append_arguments(out, take_arguments(&method->arguments, count), is_numbered);
    append_method(g_string_append_c(out, ':'), method->name.method);
    append_arguments(out, method->arguments, is_numbered);
    if (method->name.kind != KIND_PLAIN)
        append_label(g_string_append_c(out, ' '), &method->name,
                     machine_word(&method->name, machine), is_numbered);
    append_classes(out, piece_between(method->rest, strchr(method->rest, '\0')), is_numbered);
}

char *source_name_of(const char *name, enum state_machine machine, gboolean is_numbered)
{
    if (!strchr(name, '<'))
        return NULL;
    GString *out = g_string_new(NULL);
    struct method method = {0};
    if (read_method(&method, name))
        append_source_method(out, &method, machine, is_numbered);
    else
        append_classes(out, piece_between(name, strchr(name, '\0')), is_numbered);
    return g_string_free(out, g_str_equal(out->str, name));
}

/* An async method's state machine is run by its builder, and by nothing else. Where the builder is
 * inlined or not recorded, the method that sets it up or one of its own seems to run it. */
enum state_machine state_machine_called_by(const char *method, const char *caller)
{
    struct method callee = {0};
    const char *member = strchr(caller, ':');
    if (!member || *caller == '(' || !g_str_has_suffix(method, ":MoveNext ()") ||
        !read_method(&callee, method))
        return MACHINE_UNKNOWN;
    if (g_str_has_prefix(caller, "System.Threading.ExecutionContext:Run") ||
        (g_str_has_prefix(caller, "System.Runtime.CompilerServices.") &&
         g_strstr_len(caller, member - caller, "MethodBuilder")))
        return MACHINE_ASYNC;
    g_autofree char *owner = g_strndup(callee.name.owner.text, (gsize)callee.name.owner.length);
    gboolean sets_it_up =
        g_str_has_prefix(member + 1, owner) && strchr(" <", member[1 + strlen(owner)]);
    gboolean is_its_own = strncmp(caller, method, strcspn(method, ":") + 1) == 0;
    return sets_it_up || is_its_own ? MACHINE_UNKNOWN : MACHINE_ITERATOR;
}

char *source_name_of_fields(const char *fields)
{
    if (!strpbrk(fields, "<$"))
        return g_strdup(fields);
    g_autoptr(GRegex) generated = g_regex_new(
        "(?|<([^<>]+)>(?:k__BackingField|i__Field|5?__\\w+|P\\b)|(?:<>[4f]__|\\$)(this)\\b)", 0, 0,
        NULL);
    char *readable = g_regex_replace(generated, fields, -1, 0, "\\1", 0, NULL);
    return readable ? readable : g_strdup(fields);
}
