using System;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading.Tasks;

namespace Tenure.Driver
{
    /// <summary>The driver for clients/conformance: reads orders, and writes their outcomes and the news.</summary>
    internal static class Program
    {
        private const long MostExactInteger = (1L << 53) - 1;

        private static readonly StreamWriter Output =
            new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false)) { AutoFlush = true };

        public static void Say(Value line) => Output.WriteLine(Tagged(line).ToString());

        public static Value Describe(TenureException error) => error == null
            ? Value.Missing
            : Value.From(new { error.Code, error.Reason, outcome_unknown = error.OutcomeUnknown, error.Message });

        // After a return from Main, Mono may wait a minute for an idle thread of its pool.
        private static void Main()
        {
            GameThread.Run(ObeyAllAsync);
            Environment.Exit(0);
        }

        private static async Task ObeyAllAsync()
        {
            var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
            var orders = new Orders();
            for (string line; (line = await input.ReadLineAsync()) != null;)
                _ = ObeyAsync(orders, Untagged(Value.Parse(line)));
        }

        private static async Task ObeyAsync(Orders orders, Value order)
        {
            Value id = new Fields { { "id", order["id"] } };
            try
            {
                Say(id.With("result", await orders.Obey(order)));
            }
            catch (TenureException error)
            {
                Say(id.With("error", Describe(error)));
            }
            catch (OperationCanceledException)
            {
                Say(id.With("error", new Fields { { "code", ErrorCodes.Closed } }));
            }
            catch (Exception thrown)
            {
                Say(id.With("error", thrown.ToString()));
            }
        }

        private static Value Untagged(Value value)
        {
            if (value.Has("$int")) return Value.Parse((string)value["$int"]);
            if (value.Has("$float")) return (double)value["$float"];
            return value.Has("$bytes")
                ? Value.Binary(Convert.FromBase64String((string)value["$bytes"]))
                : Within(value, Untagged);
        }

        private static Value Tagged(Value value)
        {
            if (value.Kind == ValueKind.Integer && Math.Abs((double)value) > MostExactInteger)
                return new Fields { { "$int", value.ToString() } };
            return value.Kind == ValueKind.Binary ? new Fields { { "$bytes", value } } : Within(value, Tagged);
        }

        private static Value Within(Value value, Func<Value, Value> change) => value.Kind == ValueKind.Array
            ? Value.Array(value.Items.Select(change).ToArray())
            : value.Entries.Aggregate(value, (map, entry) => map.With(entry.Key, change(entry.Value)));
    }
}
