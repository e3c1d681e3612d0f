using System;

namespace Tenure
{
    /// <summary>
    /// The game's handlers of one event. One that is added during a call is not called, and neither is one that is
    /// removed.
    /// </summary>
    internal sealed class Listeners<T>
    {
        private readonly Loop loop;
        private Entry[] entries = Array.Empty<Entry>();

        public Listeners(Loop loop) { this.loop = loop; }

        public bool IsEmpty => entries.Length == 0;

        public IDisposable Add(Action<T> listener)
        {
            if (listener == null) throw new ArgumentNullException(nameof(listener));
            loop.CheckThread();
            var entry = new Entry { Owner = this, Listener = listener };
            Array.Resize(ref entries, entries.Length + 1);
            return entries[entries.Length - 1] = entry;
        }

        public void Remove(Action<T> listener) =>
            Array.FindLast(entries, entry => entry.Listener == listener)?.Dispose();

        /// <summary>Returns whether anyone listens.</summary>
        public bool Call(T news)
        {
            Entry[] present = entries;
            foreach (Entry entry in present) Tell(entry.Listener, news);
            return present.Length > 0;
        }

        public void Tell(Action<T> listener, T news)
        {
            try
            {
                listener?.Invoke(news);
            }
            catch (Exception thrown)
            {
                loop.Rethrow(thrown);
            }
        }

        private sealed class Entry : IDisposable
        {
            public Listeners<T> Owner;
            public Action<T> Listener;

            public void Dispose()
            {
                Owner.loop.CheckThread();
                Listener = null;
                Owner.entries = Array.FindAll(Owner.entries, entry => entry != this);
            }
        }
    }

    /// <summary>Runs an action when it is disposed, until that has once succeeded.</summary>
    internal sealed class Stopper : IDisposable
    {
        private Action stop;

        public Stopper(Action stop) { this.stop = stop; }

        public void Dispose()
        {
            stop?.Invoke();
            stop = null;
        }
    }
}
