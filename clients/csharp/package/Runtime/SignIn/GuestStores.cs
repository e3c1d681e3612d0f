using System;
using System.IO;
using System.Text;

namespace Tenure
{
    /// <summary>
    /// Keeps a short text from one run of the game to the next. Whoever has it can play as the guest.
    /// </summary>
    public interface IGuestStore
    {
        /// <summary>Null if nothing has been saved.</summary>
        string Load();

        void Save(string secrets);
    }

    /// <summary>Keeps a guest in a file that only its owner may read.</summary>
    public sealed class GuestFile : IGuestStore
    {
        private readonly string path;

        public GuestFile(string path) { this.path = Path.GetFullPath(path); }

        public string Load()
        {
            // File.Exists would also be false for a file that is there and out of reach.
            try
            {
                return File.ReadAllText(path);
            }
            catch (IOException fault) when (fault is FileNotFoundException || fault is DirectoryNotFoundException)
            {
                return null;
            }
        }

        public void Save(string secrets)
        {
            Directory.CreateDirectory(Path.GetDirectoryName(path));
            string draft = $"{path}.{Guid.NewGuid():N}";
            try
            {
                TryMakePrivate(draft);
                using (var file = new FileStream(draft, FileMode.OpenOrCreate))
                {
                    byte[] bytes = Encoding.UTF8.GetBytes(secrets);
                    file.Write(bytes, 0, bytes.Length);
                    file.Flush(true);
                }
                if (File.Exists(path)) File.Replace(draft, path, null);
                else File.Move(draft, path);
            }
            finally
            {
                File.Delete(draft);
            }
        }

        // .NET Standard cannot set a file's mode, but a temporary file is its owner's alone, and a move keeps that.
        private static void TryMakePrivate(string file)
        {
            string empty = null;
            try
            {
                File.Move(empty = Path.GetTempFileName(), file);
            }
            catch (Exception fault) when (fault is IOException || fault is UnauthorizedAccessException)
            {
                // A phone may have no folder for those, and there all of an app's files are its own.
                if (empty != null) File.Delete(empty);
            }
        }
    }

    /// <summary>Keeps a guest for as long as this object lives, as a bot or a test wants.</summary>
    public sealed class GuestMemory : IGuestStore
    {
        private string saved;

        public string Load() => saved;

        public void Save(string secrets) => saved = secrets;
    }
}
