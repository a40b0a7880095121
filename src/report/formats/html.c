/* One page that needs no other file. Its heading is markup; the rest is JSON for page/, with an
 * element for each metric so that a browser parses only those that are looked at. */
#include <errno.h>

#include "base/json.h"
#include "report/formats/heading.h"
#include "report/formats/history.h"
#include "report/formats/html_parts.h"
#include "report/formats/metric.h"
#include "report/formats/unfinished.h"
#include "report/plain_text.h"
#include "report/roofline/roofline.h"

#define UNFINISHED_WIDTH 110

static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; "
    "require-trusted-types-for 'script'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n";

struct page {
    const struct tim_report *report;
    struct tim_emitter *out;
    struct tim_emitter json; /* leads to `out` */
    struct tim_page_labels labels;
};

/* JSON has this character only in strings. Without it, no label can end its script element. */
static int escape_json(void *context, const char *bytes, size_t size)
{
    struct tim_emitter *out = context;
    const char *end = bytes + size;
    for (const char *found; (found = memchr(bytes, '<', (size_t) (end - bytes)));
         bytes = found + 1) {
        tim_emit_bytes(out, bytes, (size_t) (found - bytes));
        tim_emit_text(out, "\\u003c");
    }
    tim_emit_bytes(out, bytes, (size_t) (end - bytes));
    return out->error;
}

/* For a terminal's text, which is printable already. */
static int escape_lines(void *out, const char *bytes, size_t size)
{
    for (const char *at = bytes; at < bytes + size; at++) {
        if (*at == '<' || *at == '&')
            tim_emit_text(out, *at == '<' ? "&lt;" : "&amp;");
        else
            tim_emit_char(out, *at);
    }
    return 0;
}

static void write_text(struct tim_emitter *out, const char *before, const char *text,
                       const char *after)
{
    tim_emit_text(out, before);
    tim_emit_xml_text(out, text, strlen(text));
    tim_emit_text(out, after);
}

static int write_unfinished(const struct page *page)
{
    struct tim_emitter lines;
    int result = tim_emit_to_filter(&lines, escape_lines, page->out);
    if (result < 0)
        return result;
    struct tim_terminal terminal;
    tim_terminal_open(&terminal, &lines, UNFINISHED_WIDTH);
    tim_emit_text(page->out, "<pre id=\"unfinished\">");
    result = tim_unfinished_text(&terminal, page->report->profile);
    tim_emit_close(&lines);
    tim_emit_text(page->out, "</pre>\n");
    return result;
}

static int write_heading(const struct page *page)
{
    struct tim_emitter *out = page->out;
    const struct tim_profile *profile = page->report->profile;
    char program[NAME_MAX + 1];
    tim_process_program(&profile->processes.items[0], program);
    tim_emit_text(out, head);
    write_text(out, "<title>", program, " - timemory</title>\n<style>\n");
    tim_emit_text(out, tim_page_style);
    write_text(out, "</style>\n</head>\n<body>\n<header>\n<h1>", program,
               " <small>timemory report</small></h1>\n<div id=\"facts\">\n");

    struct tim_terminal terminal;
    tim_terminal_open(&terminal, out, page->report->width);
    terminal.markup = TIM_HTML;
    int result = tim_text_heading(&terminal, page->report);
    tim_emit_text(out, "</div>\n<div id=\"findings\">");
    result = result < 0 ? result : tim_text_findings(&terminal, page->report);
    tim_emit_text(out, "</div>\n<div id=\"warnings\"></div>\n");
    result = result < 0 ? result : write_unfinished(page);
    tim_emit_text(out, "</header>\n");
    return result;
}

static void end_json(struct page *page)
{
    tim_emit_flush(&page->json);
    tim_emit_text(page->out, "</script>\n");
}

static int write_metrics(const struct tim_tree *tree, void *context)
{
    struct page *page = context;
    int result = 0;
    for (uint32_t value = 0; result == 0 && value < tree->component->value_count; value++) {
        if (!tim_tree_shows(tree, value))
            continue;
        char name[TIM_METRIC_NAME_SIZE];
        write_text(page->out, "<script type=\"application/json\" data-metric=\"",
                   tim_metric_name(tree->component, value, name), "\">");
        result = tim_page_write_metric(&page->json, tree, value, &page->labels);
        end_json(page);
    }
    return result < 0 ? result : page->out->error;
}

static void write_run(struct page *page)
{
    struct tim_emitter *json = &page->json;
    tim_emit_text(page->out, "<script type=\"application/json\" id=\"run\">");
    tim_emit_text(json, "{\"isSorted\":");
    tim_json_bool(json, page->report->shape.sort != TIM_SORT_NONE);
    tim_json_timeline(json, &page->report->profile->timeline);
    tim_emit_text(json, ",\n\"labels\":[\"all\"");
    for (size_t i = 0; i < page->labels.used.count; i++) {
        tim_emit_char(json, ',');
        tim_json_string(json, page->labels.used.items[i]->text);
    }
    tim_emit_text(json, "]}");
    end_json(page);
}

static int write_html(const struct tim_report *report, struct tim_emitter *out)
{
    struct page page = { .report = report, .out = out };
    int result = tim_emit_to_filter(&page.json, escape_json, out);
    if (result < 0)
        return result;
    result = write_heading(&page);
    tim_emit_text(out, tim_page_body);
    if (report->roofline)
        tim_roofline_write_section(report->roofline, out, &page.json);
    result = result < 0 ? result : tim_report_each_tree(report, write_metrics, &page);
    write_run(&page);
    tim_emit_text(out, "<script type=\"module\">\n");
    tim_emit_text(out, tim_page_script);
    tim_emit_text(out, "</script>\n</body>\n</html>\n");
    tim_emit_close(&page.json);
    TIM_ARRAY_FREE(page.labels.used);
    TIM_ARRAY_FREE(page.labels.numbers);
    return result;
}

const struct tim_format tim_format_html = {
    .name = "html",
    .summary = "One page to explore offline, with a flame graph and charts",
    .options = TIM_TAKES_COMPONENTS | TIM_TAKES_FILTERS | TIM_TAKES_SPAN,
    .shows_roofline = true,
    .write = write_html,
};
