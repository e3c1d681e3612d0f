using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Reflection;

namespace Tenure
{
    /// <summary>Copies the game's objects into values, by reflection.</summary>
    internal static class ObjectWriter
    {
        private const int MostDepth = 64;

        public static Value Write(object value, int depth)
        {
            if (value == null) return Value.Null;
            if (value is Value) return (Value)value;
            if (value is Fields fields) return fields;
            Type type = value.GetType();
            if (Converters.Writers.TryGetValue(type, out Func<object, Value> registered)) return registered(value);
            if (depth > MostDepth)
                throw new ArgumentException($"a {type.Name} holds itself, or lies over {MostDepth} deep");
            if (type.IsEnum) return WriteEnum(value, type);
            if (value is string || value is char) return value.ToString();
            if (value is bool) return (bool)value;
            if (value is ulong) return (ulong)value;
            if (value is float || value is double || value is decimal)
                return Convert.ToDouble(value, CultureInfo.InvariantCulture);
            if (type.IsPrimitive && value is IConvertible) return Convert.ToInt64(value, CultureInfo.InvariantCulture);
            if (value is byte[] bytes) return Value.Binary(bytes);
            if (value is IDictionary dictionary) return WriteDictionary(dictionary, depth);
            if (value is IEnumerable list) return WriteList(list, depth);
            // Their properties are not their data: a DateTime, a Guid, a delegate, or a token that was passed as the
            // input.
            if (value is Delegate || type.Assembly == typeof(object).Assembly)
                throw new ArgumentException($"a {type.Name} cannot be sent; convert it, or use Converters.Register");
            return WriteObject(value, type, depth);
        }

        private static Value WriteEnum(object value, Type type)
        {
            // Some sets of flags have a name and most have none, and the rules need one kind of value.
            string name = type.IsDefined(typeof(FlagsAttribute), false) ? null : Enum.GetName(type, value);
            if (name != null) return type.GetField(name).GetCustomAttribute<NamedAttribute>()?.Key ?? Member.KeyOf(name);
            return Write(Convert.ChangeType(value, Enum.GetUnderlyingType(type), CultureInfo.InvariantCulture), 0);
        }

        private static Value WriteList(IEnumerable list, int depth)
        {
            var items = new List<Value>();
            foreach (object item in list) items.Add(Write(item, depth + 1));
            return Value.Array(items.ToArray());
        }

        private static Value WriteDictionary(IDictionary dictionary, int depth)
        {
            var keys = new string[dictionary.Count];
            var items = new Value[keys.Length];
            int count = 0;
            foreach (DictionaryEntry entry in dictionary)
            {
                Value key = Write(entry.Key, depth + 1);
                if (key.Kind != ValueKind.String && key.Kind != ValueKind.Integer)
                    throw new ArgumentException(
                        $"a {entry.Key.GetType().Name} cannot be a map's key; use strings or integers");
                keys[count] = key.Text ?? key.ToString();
                items[count++] = Write(entry.Value, depth + 1);
            }
            return Value.MapOf(keys, items);
        }

        private static Value WriteObject(object value, Type type, int depth)
        {
            Member[] members = Member.Of(type);
            var keys = new string[members.Length];
            var items = new Value[members.Length];
            for (int i = 0; i < members.Length; i++)
            {
                object part = members[i].Get(value);
                keys[i] = members[i].Key;
                items[i] = part == null ? Value.Missing : Write(part, depth + 1);
            }
            return Value.MapOf(keys, items);
        }
    }
}
