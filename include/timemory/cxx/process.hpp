/* Initialization, finalization and the program's own metadata. */
#ifndef TIMEMORY_CXX_PROCESS_HPP
#define TIMEMORY_CXX_PROCESS_HPP

#include "timemory/cxx/text.hpp"
#include "timemory/library.h"
#include "timemory/settings.h"

namespace tim
{
/* Applies the --timemory-* options and takes them out of the arguments. */
inline void timemory_argparse(int *argc, char ***argv)
{
    timemory_settings_parse_arguments(argc, argv ? *argv : nullptr);
}

inline void timemory_init(int argc, char **argv)
{
    timemory_init_library(argc, argv);
}
inline void timemory_init(int *argc, char ***argv)
{
    timemory_init_library(argc ? *argc : 0, argv ? *argv : nullptr);
}
inline void timemory_init(std::string program)
{
    timemory_named_init_library(&program[0]);
}
inline void timemory_finalize()
{
    timemory_finalize_library();
}

struct manager {
    static manager *instance()
    {
        static manager only;
        return &only;
    }

    template <class T> static void add_metadata(const std::string &key, const T &value)
    {
        add(key.c_str(), value, detail::rank<1>{});
    }

private:
    template <class T,
              detail::only_if<std::is_integral<T>::value && !std::is_same<T, char>::value> = 0>
    static void add(const char *key, T value, detail::rank<1>)
    {
        if (value > 0 && static_cast<int64_t>(value) < 0)
            timemory_metadata_set_real(key, static_cast<double>(value));
        else
            timemory_metadata_set_integer(key, static_cast<int64_t>(value));
    }
    template <class T, detail::only_if<std::is_floating_point<T>::value> = 0>
    static void add(const char *key, T value, detail::rank<1>)
    {
        timemory_metadata_set_real(key, static_cast<double>(value));
    }
    template <class T> static void add(const char *key, const T &value, detail::rank<0>)
    {
        timemory_metadata_set_text(key, detail::join("", value).c_str());
    }
};

namespace detail
{
/* As the program loads, since initialization is optional. Later it would beat the environment. */
TIMEMORY_MAYBE_UNUSED static const bool starts_enabled =
    (TIMEMORY_DEFAULT_ENABLED) || timemory_library_is_initialized() ||
    timemory_setting_set("enabled", "false") != 0;

#ifdef TIMEMORY_DEFAULT_PLOTTING
TIMEMORY_MAYBE_UNUSED static const bool has_plotting =
    !(TIMEMORY_DEFAULT_PLOTTING) || timemory_library_is_initialized() ||
    timemory_setting_set("plot_output", "true") == 0;
#endif
#ifdef TIMEMORY_PYTHON_PLOTTER
TIMEMORY_MAYBE_UNUSED static const bool has_plotter =
    timemory_library_is_initialized() ||
    timemory_setting_set("python_exe", TIMEMORY_PYTHON_PLOTTER) == 0;
#endif

/* In 3.3 these name types, such as cereal::XMLOutputArchive. Here only their spelling counts. */
#if !defined(TIMEMORY_OUTPUT_ARCHIVE) && defined(TIMEMORY_DEFAULT_OUTPUT_ARCHIVE)
#define TIMEMORY_OUTPUT_ARCHIVE TIMEMORY_DEFAULT_OUTPUT_ARCHIVE
#endif
#if !defined(TIMEMORY_INPUT_ARCHIVE) && defined(TIMEMORY_DEFAULT_INPUT_ARCHIVE)
#define TIMEMORY_INPUT_ARCHIVE TIMEMORY_DEFAULT_INPUT_ARCHIVE
#endif
#if defined(TIMEMORY_OUTPUT_ARCHIVE) || defined(TIMEMORY_INPUT_ARCHIVE)
#define TIMEMORY_DETAIL_SPELL(...) #__VA_ARGS__
#define TIMEMORY_DETAIL_SPELLING_OF(...) TIMEMORY_DETAIL_SPELL(__VA_ARGS__)
inline bool choose_archives(const std::string &output, const std::string &input)
{
    if (timemory_library_is_initialized())
        return false;
    if (output.find("XML") != std::string::npos)
        timemory_setting_set("xml_output", "true");
    if (output.find("Pretty") != std::string::npos)
        timemory_setting_set("json_indent", "true");
    if (input.find("XML") != std::string::npos)
        timemory_setting_set("input_extensions", "xml,json");
    return true;
}
TIMEMORY_MAYBE_UNUSED static const bool has_archives =
    choose_archives(TIMEMORY_DETAIL_SPELLING_OF(TIMEMORY_OUTPUT_ARCHIVE),
                    TIMEMORY_DETAIL_SPELLING_OF(TIMEMORY_INPUT_ARCHIVE));
#endif
}
}

#define TIMEMORY_METADATA(key, value) ::tim::manager::add_metadata(key, value)

#endif
