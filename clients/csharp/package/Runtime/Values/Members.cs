using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Tenure
{
    /// <summary>A public field or property of one of the game's types.</summary>
    internal sealed class Member
    {
        private static readonly ConcurrentDictionary<Type, Member[]> Known = new ConcurrentDictionary<Type, Member[]>();

        private readonly FieldInfo field;
        private readonly PropertyInfo property;

        private Member(MemberInfo info, string[] parameters)
        {
            field = info as FieldInfo;
            property = info as PropertyInfo;
            Name = info.Name[0] == '<' ? info.Name.Substring(1, info.Name.IndexOf('>') - 1) : info.Name;
            Key = info.GetCustomAttribute<NamedAttribute>()?.Key ?? KeyOf(Name);
            bool isReadOnly = field?.IsInitOnly ?? !property.CanWrite;
            IsConstructed = isReadOnly && parameters.Any(name => AreAlike(name, Name));
        }

        public string Name { get; }
        public string Key { get; }
        public Type Type => field?.FieldType ?? property.PropertyType;

        /// <summary>It is read-only, and a constructor takes it. Any other is set, even a read-only field.</summary>
        public bool IsConstructed { get; }

        /// <summary>
        /// Those that can be set, or be given to a constructor. That leaves out what is computed, such as a vector's
        /// <c>normalized</c>, which would never end.
        /// </summary>
        public static Member[] Of(Type type) => Known.GetOrAdd(type, Find);

        /// <summary>With its first word in lower case: <c>loadedAt</c>, <c>hp</c>, <c>hpMax</c>.</summary>
        public static string KeyOf(string name)
        {
            int capitals = name.TakeWhile(char.IsUpper).Count();
            if (capitals > 1 && capitals < name.Length && char.IsLower(name[capitals])) capitals--;
            return name.Substring(0, capitals).ToLowerInvariant() + name.Substring(capitals);
        }

        /// <summary>
        /// Whether they differ only in case and underscores, as <c>LoadedAt</c> and <c>loaded_at</c> do.
        /// </summary>
        public static bool AreAlike(string one, string other)
        {
            for (int i = 0, j = 0; ; i++, j++)
            {
                while (i < one.Length && one[i] == '_') i++;
                while (j < other.Length && other[j] == '_') j++;
                if (i == one.Length || j == other.Length) return i == one.Length && j == other.Length;
                if (char.ToUpperInvariant(one[i]) != char.ToUpperInvariant(other[j])) return false;
            }
        }

        public object Get(object owner) => field != null ? field.GetValue(owner) : property.GetValue(owner);

        public void Set(object owner, object value)
        {
            if (field != null) field.SetValue(owner, value);
            else property.SetValue(owner, value);
        }

        private static Member[] Find(Type type)
        {
            FieldInfo[] hidden = type.GetFields(BindingFlags.NonPublic | BindingFlags.Instance);
            // Nothing calls an anonymous type's getters, so a build that strips unused code leaves only its fields.
            bool isAnonymous = type.Name.StartsWith("<>", StringComparison.Ordinal) && type.Name.Contains("Anon");
            string[] parameters = type.GetConstructors()
                .SelectMany(each => each.GetParameters())
                .Select(each => each.Name ?? "")
                .ToArray();
            Member[] members = (isAnonymous ? hidden : Shown(type))
                .Select(each => new Member(each, parameters))
                .Where(each => each.field != null || each.property.CanWrite || each.IsConstructed)
                .OrderBy(each => each.Key, StringComparer.Ordinal)
                .ToArray();
            if (members.Length > 0 || hidden.Length == 0) return members;
            throw new ArgumentException(
                $"{type.Name} has no public fields or settable properties; " +
                "give it some, keep the build from stripping them, or use Converters.Register");
        }

        private static IEnumerable<MemberInfo> Shown(Type type)
        {
            const BindingFlags Public = BindingFlags.Public | BindingFlags.Instance;
            // Only the type that declares a property shows its private setter.
            return type.GetProperties(Public)
                .Where(each => each.GetGetMethod() != null && each.GetIndexParameters().Length == 0)
                .Select(each => each.DeclaringType.GetProperty(each.Name, Public | BindingFlags.DeclaredOnly))
                .Concat<MemberInfo>(type.GetFields(Public));
        }
    }
}
