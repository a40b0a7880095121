#include <fstream>
#include <iostream>
#include <string>

int main()
{
    std::ofstream("data") << std::string(100000, 'x') << '\n' << 12345 << '\n';
    std::ifstream in("data");
    std::string word;
    int number = 0;
    in >> word >> number;
    std::cout << "got " << number << std::endl;
}
