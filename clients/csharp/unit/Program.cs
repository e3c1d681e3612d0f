using System;
using System.Globalization;
using System.Linq;
using System.Reflection;

namespace Tenure.Tests
{
    /// <summary>
    /// The tests that need no server. Each public method of a class whose name ends in "Tests" is one.
    /// </summary>
    internal static class Program
    {
        private const string Usage = "usage: Tenure.Tests [bench | fuzz SEED ROUNDS | tls URL [THUMBPRINT]]";

        // After a return from Main, Mono may wait a minute for an idle thread of its pool.
        private static void Main(string[] words) => Environment.Exit(Run(words));

        private static int Run(string[] words)
        {
            if (words.Length == 0) return RunTests();
            if (words[0] == "tls" && words.Length > 1) return Secure.Connect(words[1], words.ElementAtOrDefault(2));
            if (words[0] == "bench")
            {
                Benchmark.Print();
                return 0;
            }
            if (words[0] == "fuzz" && words.Length == 3)
            {
                FuzzTests.Seed = int.Parse(words[1], CultureInfo.InvariantCulture);
                FuzzTests.Rounds = int.Parse(words[2], CultureInfo.InvariantCulture);
                return RunTests(nameof(FuzzTests));
            }
            Console.Error.WriteLine(Usage);
            return 2;
        }

        private static int RunTests(string suffix = "Tests")
        {
            MethodInfo[] tests = typeof(Program).Assembly.GetTypes()
                .Where(type => type.Name.EndsWith(suffix, StringComparison.Ordinal))
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                .Where(method => !method.IsSpecialName)
                .ToArray();
            int failed = 0;
            foreach (MethodInfo test in tests)
            {
                try
                {
                    test.Invoke(null, null);
                }
                catch (TargetInvocationException fault)
                {
                    failed++;
                    Console.WriteLine($"FAILED {test.DeclaringType.Name}.{test.Name}: {fault.InnerException}");
                }
            }
            Console.WriteLine($"{tests.Length - failed} of {tests.Length} passed");
            return failed == 0 && tests.Length > 0 ? 0 : 1;
        }
    }
}
