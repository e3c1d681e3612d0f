using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading;
using static Tenure.Tests.Check;

namespace Tenure.Tests
{
    internal static class ValueTests
    {
        private enum Phase { InLobby, [Named("over")] Ended }

        [Flags]
        private enum Buttons : ulong { None = 0, Fire = 1, Jump = 2, Last = 1UL << 63 }

        public static void WhatIsNotThereIsMissing()
        {
            Value view = Json("{'a': [1, {'b/c': null}], 'n': 2.0}");
            Equal(view["x"]["y"][3].Kind, ValueKind.Missing);
            Equal(view.At("a/1/b~1c").Kind, ValueKind.Null);
            Equal(view["x"].Or(7), 7);
            Equal(view["x"].As<int?>(), null);
            Equal((int)view["n"], 2);
            Throws<InvalidCastException>(() => _ = (double)view["x"]);
            Throws<InvalidCastException>(() => _ = (int)Json("2.5"));
            Throws<InvalidCastException>(() => _ = (int)Json("2147483648"));
            Throws<InvalidCastException>(() => _ = (long)Json("9223372036854775808"));
        }

        public static void EqualValuesHaveOneHash()
        {
            That(Json("[1, {'a': 'x'}]") == Json("[1.0, {'a': 'x'}]"));
            Equal(Json("1").GetHashCode(), Json("1.0").GetHashCode());
            That(Json("9007199254740993") != Json("9007199254740992.0"));
            That(Json("-1") != Json("18446744073709551615"));
            That(
                Json("[]") != Json("{}") && Json("{'a': 1}") != Json("{'b': 1}") && Value.Null != Value.Missing
                    && Json("true") != Json("false"));
        }

        public static void FieldsKeepTheLastOfAKey() =>
            Is(
                new Fields { { "b", 1 }, { "a", 2u }, { "gone", Value.Missing }, { "b", 0.5f }, { "c", (string)null } },
                "{'a': 2, 'b': 0.5, 'c': null}");

        public static void FillsTheGamesTypes()
        {
            Town town = Json(
                "{'name': 'Ely', 'loaded_at': 3, 'PHASE': 'in_lobby', 'hp': 4, 'tags': {}, 'plots': {'7': {'x': 1, 'y': 2.5}}, 'rest': [1], 'unknown': 0}").As<Town>();
            Equal(town.Name, "Ely");
            Equal(town.LoadedAt, 3L);
            Equal(town.Phase, Phase.InLobby);
            Equal(town.Health, (byte)4);
            Equal(town.Tags.Count, 0);
            Equal(town.Plots[7].Y, 2.5);
            Equal(town.Walls, 2);
            Is(town.Rest, "[1]");
            Equal(Json("['over']").As<IReadOnlyList<Phase>>()[0], Phase.Ended);
        }

        public static void AMisfitNamesItsPath()
        {
            That(
                Throws<InvalidCastException>(
                    () =>
                        Json("{'plots': {'7': {'x': 'far'}}}").As<Town>()).Message.StartsWith(
                            "/plots/7/x: \"far\"", StringComparison.Ordinal));
            Throws<InvalidCastException>(() => Json("{'hp': 256}").As<Town>());
            Throws<InvalidCastException>(() => Json("[1]").As<HashSet<int>>());
        }

        public static void CopiesTheGamesObjects()
        {
            var town = new Town { Phase = Phase.Ended, Plots = new Dictionary<int, Spot> { { -7, new Spot(1, 2) } } };
            Is(
                Value.From(town),
                "{'loadedAt': 0, 'phase': 'over', 'hp': 0, 'walls': 2, 'plots': {'-7': {'x': 1.0, 'y': 2.0}}}");
            Is(
                Value.From(new { join_code = 'c', all = new object[] { null, 1m, ulong.MaxValue } }),
                "{'join_code': 'c', 'all': [null, 1.0, 18446744073709551615]}");
        }

        public static void ReadsBackWhatItWrites()
        {
            var letters = new Dictionary<ulong, char> { { ulong.MaxValue, 'z' } };
            Equal(Value.From(letters).As<Dictionary<ulong, char>>()[ulong.MaxValue], 'z');
        }

        public static void NoPublicMemberIsLostInEitherDirection()
        {
            const string Whole = "{'hp': 5, 'items': ['axe'], 'level': 3}";
            Is(Value.From(Json(Whole).As<Knight>()), Whole);
        }

        public static void ANameStartsWithAWordInLowerCase() => Is(
            Value.From(new { ID = 1, HPMax = 2, URL2 = 3, X = 4, PlayerID = 5, _id = 6 }),
            "{'id': 1, 'hpMax': 2, 'url2': 3, 'x': 4, 'playerID': 5, '_id': 6}");

        public static void FlagsAreAlwaysANumber()
        {
            Buttons[] held = { Buttons.None, Buttons.Fire, Buttons.Fire | Buttons.Jump, Buttons.Last };
            Is(Value.From(held), "[0, 1, 3, 9223372036854775808]");
            That(Value.From(held).As<Buttons[]>().SequenceEqual(held));
        }

        public static void AnAnonymousObjectOutlastsStripping()
        {
            Is(Value.From(Stripped("<>f__AnonymousType0", "<Gold>i__Field")), "{'gold': 0}");
            Is(Value.From(new { }), "{}");
        }

        public static void ATypeThatIsStrippedBareIsRefused() =>
            Throws<ArgumentException>(() => Value.From(Stripped("Order", "<Gold>k__BackingField")));

        public static void RefusesWhatIsNotData()
        {
            var loop = new List<object>();
            loop.Add(loop);
            object[] unfit =
            {
                loop, DateTime.MinValue, CancellationToken.None, new Action(() => { }),
                new Dictionary<double, int> { { 0.5, 1 } },
            };
            foreach (object each in unfit)
                Throws<ArgumentException>(() => Value.From(each));
        }

        public static void ARegisteredTypeIsConvertedAlsoAsAPart()
        {
            Converters.Register(value => TimeSpan.FromMilliseconds((double)value), span => span.TotalMilliseconds);
            Is(Value.From(new { wait = TimeSpan.FromSeconds(1) }), "{'wait': 1000.0}");
            Equal(Json("[5]").As<TimeSpan?[]>()[0], TimeSpan.FromMilliseconds(5));
        }

        public static void NoTextDependsOnTheCulture()
        {
            var odd = (CultureInfo)CultureInfo.InvariantCulture.Clone();
            odd.NumberFormat.NumberDecimalSeparator = ",";
            odd.NumberFormat.NegativeSign = "\u2212";
            CultureInfo usual = CultureInfo.CurrentCulture;
            CultureInfo.CurrentCulture = odd;
            string[] texts = { Value.Parse("[-1.5,-2]").ToString(), Chunks.KeyAt(-0.001, 70, 64) };
            CultureInfo.CurrentCulture = usual;
            Equal(string.Join(" ", texts), "[-1.5,-2] -1,1");
        }

        public static void JsonIsStrict()
        {
            string[] unfit =
            {
                "", "[1,]", "{\"a\":1,}", "01", "1.", "-", "+1", "1e999", "\"\\x\"", "\"\n\"", "\"\\u12\"", "[1 2]",
                "nul", "1 1", new string('[', 100000),
            };
            foreach (string bad in unfit)
                Throws<FormatException>(() => Value.Parse(bad));
            Equal((string)Value.Parse(" \"\\ud83d\\ude42\\/\\t\" "), "\U0001F642/\t");
        }

        public static void ReadsEveryFormOfMessagePack()
        {
            string[] forms =
            {
                "ccff 255", "cd0100 256", "ceffffffff 4294967295", "cfffffffffffffffff 18446744073709551615",
                "d080 -128", "d1ff00 -256", "d280000000 -2147483648", "d3ffffffffffffffff -1", "e0 -32",
                "ca3fc00000 1.5", "d90161 'a'", "da000161 'a'", "db0000000161 'a'", "a2c39f '\u00df'", "a1ff '\ufffd'",
                "a3efbbbf '\ufeff'", "c4010f 'Dw=='", "c6000000010f 'Dw=='", "dc0001c3 [true]", "dd00000001c0 [null]",
                "de0001a161c2 {'a':false}", "df00000002a16201a16102 {'a':2,'b':1}",
            };
            foreach (string[] form in forms.Select(each => each.Split(' '))) Is(Rig.Unpack(Bytes(form[0])), form[1]);
            string[] unfit =
            {
                "", "c1", "d40000", "ddffffffff", "dbffffffff", "810101", "91",
                string.Concat(Enumerable.Repeat("91", 100000)) + "00",
            };
            foreach (string bad in unfit)
                Throws<FormatException>(() => Rig.Unpack(Bytes(bad)));
        }

        public static void BlendsNumbersAndAngles()
        {
            Value from = Json("{'ada': {'x': 0, 'aim': 3.0, 'name': 'a'}, 'gone': [1]}");
            Value half = Blend.Values(
                from, Json("{'ada': {'x': 3, 'aim': -3.0, 'name': 'b'}, 'new': 1}"), 0.5, new List<string> { "aim" });
            That(Math.Abs((double)half["ada"]["aim"] - Math.PI) < 1e-9);
            Is(
                half.With("ada", half["ada"].With("aim", Value.Missing)),
                "{'ada': {'x': 1.5, 'name': 'a'}, 'gone': [1]}");
            Is(from["ada"]["x"], "0");
        }

        /// <summary>What a linker leaves of a type whose one property no code calls.</summary>
        private static object Stripped(string name, string field)
        {
            TypeBuilder type = AssemblyBuilder
                .DefineDynamicAssembly(new AssemblyName("Stripped"), AssemblyBuilderAccess.Run)
                .DefineDynamicModule("Stripped")
                .DefineType(name);
            type.DefineField(field, typeof(int), FieldAttributes.Private);
            return Activator.CreateInstance(type.CreateType());
        }

        private static byte[] Bytes(string hex) =>
            Enumerable.Range(0, hex.Length / 2).Select(at => Convert.ToByte(hex.Substring(2 * at, 2), 16)).ToArray();

        private readonly struct Spot
        {
            public Spot(double x, double y)
            {
                X = x;
                Y = y;
            }

            public double X { get; }
            public double Y { get; }
            public Spot Mirrored => new Spot(Y, X);
        }

        private class Creature
        {
            public int HP { get; private set; }
        }

        private sealed class Knight : Creature
        {
            public readonly List<string> Items = new List<string>();

            public Knight() { }

            public Knight(int level) { Level = level; }

            public Knight(string first, string second) { Items.AddRange(new[] { first, second }); }

            public int Level { get; }
        }

        private sealed class Town
        {
            public int Walls = 2;

            public string Name { get; set; }
            public long LoadedAt { get; set; }
            public Phase Phase { get; set; }
            [Named("hp")] public byte Health { get; set; }
            public List<string> Tags { get; set; }
            public Dictionary<int, Spot> Plots { get; set; }
            public Value Rest { get; set; }
        }
    }
}
