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

        private Member(MemberInfo info)
        {
            field = info as FieldInfo;
            property = info as PropertyInfo;
            Name = info.Name[0] == '<' ? info.Name.Substring(1, info.Name.IndexOf('>') - 1) : info.Name;
            Key = info.GetCustomAttribute<NamedAttribute>()?.Key ?? char.ToLowerInvariant(Name[0]) + Name.Substring(1);
        }

        public string Name { get; }
        public string Key { get; }
        public Type Type => field?.FieldType ?? property.PropertyType;
        public bool CanSet => field != null ? !field.IsInitOnly : property.CanWrite;

        /// <summary>
        /// Those that can be set, or be given to a constructor. That leaves out what is computed, such as a vector's
        /// <c>normalized</c>, which would never end.
        /// </summary>
        public static Member[] Of(Type type) => Known.GetOrAdd(type, Find);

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
            Member[] members = (isAnonymous ? hidden : Shown(type))
                .Select(each => new Member(each))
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
            string[] parameters = type.GetConstructors()
                .SelectMany(each => each.GetParameters())
                .Select(each => each.Name ?? "")
                .ToArray();
            return type.GetProperties(Public)
                .Where(each => each.GetGetMethod() != null && each.GetIndexParameters().Length == 0)
                .Where(each => each.CanWrite || parameters.Any(name => AreAlike(name, each.Name)))
                .Concat<MemberInfo>(type.GetFields(Public));
        }
    }
}
