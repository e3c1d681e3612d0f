using System;
using System.Collections.Generic;
using System.Text;

namespace Tenure
{
    /// <summary>Writes MessagePack into one buffer, which each message uses again.</summary>
    internal sealed class Packer
    {
        private byte[] bytes = new byte[512];

        public int Length { get; private set; }
        public ArraySegment<byte> Written => new ArraySegment<byte>(bytes, 0, Length);

        /// <summary>Throws for what the server could not read, since its reply to that would name no request.</summary>
        public static void Check(Value value, int nesting)
        {
            string path = "";
            if (IsSendable(value, nesting, ref path)) return;
            throw new TenureException(
                ErrorCodes.BadRequest, $"\"{path.TrimStart('.')}\" is NaN or infinite, which cannot be sent");
        }

        public void Clear() => Length = 0;

        public int SizeOf(Value value)
        {
            Clear();
            Write(value);
            return Length;
        }

        public void Write(Value value)
        {
            switch (value.Kind)
            {
                case ValueKind.Boolean: Put(value.IsTrue ? 0xc3 : 0xc2, 0, 0); break;
                case ValueKind.Integer: WriteInteger(value); break;
                case ValueKind.Float: Put(0xcb, BitConverter.DoubleToInt64Bits(value.Number), 8); break;
                case ValueKind.String: WriteText(value.Text); break;
                case ValueKind.Binary: WriteBinary(value.Bytes); break;
                case ValueKind.Array:
                case ValueKind.Map:
                    WriteHead(value.Kind, value.Count);
                    WriteEntries(value);
                    break;
                default: Put(0xc0, 0, 0); break;
            }
        }

        public void WriteHead(ValueKind container, int count)
        {
            bool isMap = container == ValueKind.Map;
            if (count < 16) Put((isMap ? 0x80 : 0x90) | count, 0, 0);
            else if (count <= ushort.MaxValue) Put(isMap ? 0xde : 0xdc, count, 2);
            else Put(isMap ? 0xdf : 0xdd, count, 4);
        }

        public void WriteEntries(Value container)
        {
            for (var at = new Cursor(container.Node); !at.IsDone; at.Skip(1))
            {
                if (at.Key != null) WriteText(at.Key);
                Write(at.Item);
            }
        }

        public void WriteEntry(string key, Value value)
        {
            WriteText(key);
            Write(value);
        }

        private static bool IsSendable(Value value, int nesting, ref string path)
        {
            if (value.Kind < ValueKind.Array) return value.Kind != ValueKind.Float || double.IsFinite(value.Number);
            if (nesting <= 0)
                throw new TenureException(ErrorCodes.TooLarge, "a request nests too deep (limits.nesting)");
            HashSet<string> mended = null;
            for (var at = new Cursor(value.Node); !at.IsDone; at.Skip(1))
            {
                if (at.Key != null) CheckKey(at.Key, ref mended);
                if (IsSendable(at.Item, nesting - 1, ref path)) continue;
                path = $".{at.KeyOrIndex}{path}";
                return false;
            }
            return true;
        }

        // Half of a surrogate pair is sent as U+FFFD, which can make two keys of a map the same.
        private static void CheckKey(string key, ref HashSet<string> mended)
        {
            int at = 0;
            while (at < key.Length && key[at] < '\ud800') at++;
            if (at == key.Length) return;
            string sent = Encoding.UTF8.GetString(Encoding.UTF8.GetBytes(key));
            if ((mended = mended ?? new HashSet<string>()).Add(sent)) return;
            throw new TenureException(
                ErrorCodes.BadRequest, $"two keys would be sent as \"{sent}\", since one has half of a surrogate pair");
        }

        private void WriteInteger(Value value)
        {
            long number = value.Long;
            if (value.IsUnsigned) Put(0xcf, number, 8);
            else if (number >= -32 && number < 128) Put((int)number & 0xff, 0, 0);
            else if (number == (short)number) Put(0xd1, number, 2);
            else if (number == (int)number) Put(0xd2, number, 4);
            else Put(0xd3, number, 8);
        }

        private void WriteText(string text)
        {
            int size = Encoding.UTF8.GetByteCount(text);
            if (size < 32) Put(0xa0 | size, 0, 0);
            else PutSize(0xd9, size);
            Reserve(size);
            Length += Encoding.UTF8.GetBytes(text, 0, text.Length, bytes, Length);
        }

        private void WriteBinary(byte[] data)
        {
            PutSize(0xc4, data.Length);
            Reserve(data.Length);
            data.CopyTo(bytes, Length);
            Length += data.Length;
        }

        private void PutSize(int shortestCode, int size)
        {
            int step = size <= byte.MaxValue ? 0 : size <= ushort.MaxValue ? 1 : 2;
            Put(shortestCode + step, size, 1 << step);
        }

        private void Put(int code, long number, int count)
        {
            Reserve(1 + count);
            bytes[Length++] = (byte)code;
            for (int i = count - 1; i >= 0; i--) bytes[Length++] = (byte)(number >> (8 * i));
        }

        private void Reserve(int count)
        {
            if (Length + count > bytes.Length) Array.Resize(ref bytes, Math.Max(2 * bytes.Length, Length + count));
        }
    }
}
