/* The picture and the table as files. Formats other than SVG come from librsvg's converter. */
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/output.h"
#include "cli/roofline.h"
#include "cli/run.h"
#include "os/file.h"
#include "os/libc.h"
#include "report/plain_text.h"

#define CONVERTER "rsvg-convert"
#define CONVERTER_PACKAGE CONVERTER " (package librsvg2-bin)"

static bool has_converter(void)
{
    char path[PATH_MAX];
    return tim_run_finds(CONVERTER, path);
}

/* The path is absolute, so that no other program takes it for an option. */
static bool name_file(char path[PATH_MAX], const struct tim_roofline_request *request,
                      const char *extension)
{
    char typed[PATH_MAX];
    bool has_folder = request->folder && *request->folder && request->name[0] != '/';
    if (snprintf(typed, sizeof typed, "%s%s%s.%s", has_folder ? request->folder : "",
                 has_folder ? "/" : "", request->name, extension) < PATH_MAX &&
        tim_path_absolute(path, typed) == 0)
        return true;
    tim_inform("the name of the picture is too long");
    return false;
}

bool tim_roofline_can_draw(const struct tim_roofline_request *request)
{
    char path[PATH_MAX];
    if (!name_file(path, request, "json") || (request->program && !tim_output_can_write(path)))
        return false;
    if (request->roofs && tim_paths_meet(path, request->roofs)) {
        tim_inform("the table would replace '%.800s'; choose another name with -o", request->roofs);
        return false;
    }
    if (!request->format || strcmp(request->format, "svg") == 0 || has_converter())
        return true;
    tim_inform("the format %s needs " CONVERTER_PACKAGE, request->format);
    return false;
}

static bool start(const char *const *arguments, pid_t *child)
{
    int error = posix_spawnp(child, arguments[0], NULL, NULL, (char **) arguments, environ);
    if (error)
        tim_inform("cannot start %s: %s", arguments[0], tim_error_text(-error));
    return !error;
}

static bool convert(const char *svg, const char *format, const char *path)
{
    pid_t child;
    int status = 0;
    signal(SIGCHLD, SIG_DFL); /* were it ignored, the status would be lost */
    if (!start((const char *[]){ CONVERTER, "-f", format, "-o", path, svg, NULL }, &child))
        return false;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0)
        return true;
    tim_inform(CONVERTER " could not write '%.800s'", path);
    return false;
}

static bool echo_dart(const char *path, const char *format)
{
    struct tim_output output;
    if (!tim_output_open(&output, NULL))
        return false;
    struct tim_emitter *out = &output.emitter;
    const char *name = strrchr(path, '/') + 1;
    tim_emit_text(out, "<DartMeasurementFile name=\"");
    tim_emit_xml_text(out, name, (size_t) (strrchr(name, '.') - name));
    tim_emit_text(out, strcmp(format, "png") == 0 ? "\" type=\"image/png\">" : "\" type=\"file\">");
    tim_emit_xml_text(out, path, strlen(path));
    tim_emit_text(out, "</DartMeasurementFile>\n");
    return tim_output_close(&output, 0);
}

static bool write_own_formats(const struct tim_roofline_request *request,
                              const struct tim_roofline *roofline, char svg[PATH_MAX])
{
    char json[PATH_MAX];
    struct tim_output output;
    if (!name_file(json, request, "json") || !tim_output_open(&output, json))
        return false;
    tim_roofline_write_json(roofline, &output.emitter);
    if (!tim_output_close(&output, 0) || !name_file(svg, request, "svg") ||
        !tim_output_open(&output, svg))
        return false;
    struct tim_chart_style style = request->style;
    style.title = style.title ? style.title : roofline->command;
    tim_roofline_write_svg(roofline, &style, &output.emitter);
    return tim_output_close(&output, 0);
}

bool tim_roofline_write_files(const struct tim_roofline_request *request,
                              const struct tim_roofline *roofline)
{
    char svg[PATH_MAX], picture[PATH_MAX];
    const char *format = request->format ? request->format : has_converter() ? "png" : "svg";
    if (!write_own_formats(request, roofline, svg) || !name_file(picture, request, format))
        return false;
    bool is_converted = strcmp(format, "svg") != 0 && convert(svg, format, picture);
    if (!is_converted && request->format && strcmp(format, "svg") != 0)
        return false;
    tim_inform("wrote '%.800s'%s%s and .json%s", svg, is_converted ? ", ." : "",
               is_converted ? format : "",
               request->format || has_converter() ? "" : "; a PNG needs " CONVERTER_PACKAGE);
    const char *best = is_converted ? picture : svg;
    pid_t viewer; /* may stay for as long as the picture is open */
    return (!request->echoes_dart || echo_dart(best, is_converted ? format : "svg")) &&
           (!request->displays || start((const char *[]){ "xdg-open", best, NULL }, &viewer));
}
