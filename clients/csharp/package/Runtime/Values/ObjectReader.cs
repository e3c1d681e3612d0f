using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;

namespace Tenure
{
    /// <summary>
    /// Fills the game's types by reflection. It makes no type that the game's code does not name, as AOT needs.
    /// </summary>
    internal static class ObjectReader
    {
        public static object Read(Value value, Type type)
        {
            if (type == typeof(Value)) return value;
            Type plain = Nullable.GetUnderlyingType(type) ?? type;
            if (!value.Exists) return type.IsValueType && plain == type ? Activator.CreateInstance(type) : null;
            if (Converters.Readers.TryGetValue(plain, out Func<Value, object> registered)) return registered(value);
            if (plain == typeof(object) || plain == typeof(Value)) return value;
            if (plain.IsEnum) return ReadEnum(value, plain);
            if (plain == typeof(string)) return (string)value;
            if (plain.IsPrimitive || plain == typeof(decimal)) return ReadScalar(value, plain);
            if (plain == typeof(byte[]) && value.Bytes != null) return value.Bytes.Clone();
            if (typeof(IDictionary).IsAssignableFrom(plain) && plain.IsGenericType) return ReadDictionary(value, plain);
            return typeof(IEnumerable).IsAssignableFrom(plain) ? ReadList(value, plain) : ReadObject(value, plain);
        }

        private static object Within(string key, Value value, Type type)
        {
            try
            {
                return Read(value, type);
            }
            catch (InvalidCastException fault)
            {
                throw new InvalidCastException(
                    fault.Message[0] == '/' ? $"/{key}{fault.Message}" : $"/{key}: {fault.Message}");
            }
        }

        private static object ReadScalar(Value value, Type type)
        {
            if (type == typeof(bool)) return (bool)value;
            if (type == typeof(double)) return (double)value;
            if (type == typeof(float)) return (float)value;
            if (type == typeof(ulong)) return (ulong)value;
            if (type == typeof(char)) return value.Text?.Length == 1 ? value.Text[0] : throw value.IsNot("one char");
            try
            {
                bool isFraction = type == typeof(decimal) && value.Kind == ValueKind.Float;
                return Convert.ChangeType(
                    isFraction ? (object)value.Number : (long)value, type, CultureInfo.InvariantCulture);
            }
            catch (OverflowException)
            {
                throw value.IsNot("in the range of " + type.Name);
            }
        }

        private static object ReadEnum(Value value, Type type)
        {
            if (value.IsNumber) return Enum.ToObject(type, ReadScalar(value, Enum.GetUnderlyingType(type)));
            foreach (FieldInfo field in type.GetFields(BindingFlags.Public | BindingFlags.Static))
            {
                if (Member.AreAlike(field.GetCustomAttribute<NamedAttribute>()?.Key ?? field.Name, (string)value))
                    return field.GetValue(null);
            }
            throw value.IsNot("one of " + type.Name);
        }

        // Lua has one empty table for both, so an empty container fits either kind.
        private static void Expect(Value value, ValueKind kind, string wanted)
        {
            if (value.Kind != kind && (value.Kind < ValueKind.Array || value.Count > 0)) throw value.IsNot(wanted);
        }

        private static object ReadList(Value value, Type type)
        {
            Expect(value, ValueKind.Array, "an array");
            Type[] arguments = type.IsArray ? new[] { type.GetElementType() } : type.GetGenericArguments();
            if (arguments.Length != 1) throw Unsupported(type);
            Array items = Array.CreateInstance(arguments[0], value.Count);
            for (var at = new Cursor(value.Node); !at.IsDone; at.Skip(1))
                items.SetValue(Within(at.KeyOrIndex, at.Item, arguments[0]), at.Index);
            if (type.IsInstanceOfType(items)) return items;
            if (type.IsInterface || !typeof(IList).IsAssignableFrom(type)) throw Unsupported(type);
            var list = (IList)Activator.CreateInstance(type);
            foreach (object item in items) list.Add(item);
            return list;
        }

        private static IDictionary ReadDictionary(Value value, Type type)
        {
            Expect(value, ValueKind.Map, "a map");
            Type[] arguments = type.GetGenericArguments();
            var dictionary = (IDictionary)Activator.CreateInstance(type);
            foreach (KeyValuePair<string, Value> entry in value.Entries)
            {
                Value key = arguments[0] == typeof(string) ? entry.Key : IntegerOr(entry.Key);
                dictionary[Within(entry.Key, key, arguments[0])] = Within(entry.Key, entry.Value, arguments[1]);
            }
            return dictionary;
        }

        private static Value IntegerOr(string key)
        {
            CultureInfo plain = CultureInfo.InvariantCulture;
            if (long.TryParse(key, NumberStyles.AllowLeadingSign, plain, out long signed)) return signed;
            return ulong.TryParse(key, NumberStyles.None, plain, out ulong large) ? (Value)large : key;
        }

        private static object ReadObject(Value value, Type type)
        {
            Expect(value, ValueKind.Map, "a map");
            Member[] members = Member.Of(type);
            bool isBlank = !Array.Exists(members, each => each.IsConstructed)
                && (type.IsValueType || type.GetConstructor(Type.EmptyTypes) != null);
            object made = isBlank ? Activator.CreateInstance(type) : Construct(value, type, members);
            foreach (Member member in members)
            {
                Value part = member.IsConstructed ? Value.Missing : Find(value, member.Key);
                if (part.Kind != ValueKind.Missing) member.Set(made, Within(member.Key, part, member.Type));
            }
            return made;
        }

        private static object Construct(Value value, Type type, Member[] members)
        {
            Func<ParameterInfo, bool> isNeeded = parameter =>
                Array.Exists(members, each => each.IsConstructed && Member.AreAlike(each.Name, parameter.Name));
            ConstructorInfo fullest = type.GetConstructors()
                .OrderBy(each => each.GetParameters().Count(isNeeded))
                .ThenBy(each => each.GetParameters().Length)
                .LastOrDefault() ?? throw Unsupported(type);
            return fullest.Invoke(Array.ConvertAll(fullest.GetParameters(), parameter =>
            {
                string key = Array.Find(members, each => Member.AreAlike(each.Name, parameter.Name))?.Key
                    ?? parameter.Name;
                return Within(key, Find(value, key), parameter.ParameterType);
            }));
        }

        private static Value Find(Value map, string key)
        {
            if (map.Has(key)) return map[key];
            foreach (KeyValuePair<string, Value> entry in map.Entries)
            {
                if (Member.AreAlike(entry.Key, key)) return entry.Value;
            }
            return Value.Missing;
        }

        private static InvalidCastException Unsupported(Type type) =>
            new InvalidCastException(
                $"{type.Name} cannot be filled; use an array, a List, a Dictionary or Converters.Register");
    }
}
