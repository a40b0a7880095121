/* Parses, changes and prints JSON with the package rapidjson-dev. */
#include <cstdio>
#include <map>
#include <string>

#ifndef __clang_analyzer__
#include <rapidjson/document.h>
#include <rapidjson/pointer.h>
#include <rapidjson/prettywriter.h>

int main()
{
    std::string text = "[";
    for (int i = 0; i < 200; i++)
        text += R"({"name": "\u00e9 )" + std::to_string(i % 17) + R"(", "parts": [1.5e)" +
                std::to_string(i % 9) + ", null, [true]]},";
    rapidjson::Document document;
    document.Parse<rapidjson::kParseTrailingCommasFlag>((text + "]").c_str());
    rapidjson::Pointer("/7/parts/2/-").Set(document, "added");
    std::map<std::string, double> sums;
    for (const auto &entry : document.GetArray())
        sums[entry["name"].GetString()] += entry["parts"][0].GetDouble();
    rapidjson::StringBuffer buffer;
    rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(buffer);
    document.Accept(writer);
    std::printf("%zu %g\n%s\n", sums.size(), sums.begin()->second, buffer.GetString());
}
#endif
