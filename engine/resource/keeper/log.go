package keeper

import (
	"io"
	"os"
	"strings"
)

// logLimit is the size of each of a log's two files.
const logLimit = 1 << 20

// log keeps the last one to two logLimits of output. It drops what it cannot write,
// so that a full disk never blocks or breaks the program.
type log struct {
	folder Folder
	file   *os.File
	size   int64
}

func (l *log) Write(text []byte) (int, error) {
	if l.file != nil && l.size+int64(len(text)) > logLimit {
		l.file.Close()
		l.file = nil
		_ = os.Rename(l.folder.Path(logFile), l.folder.Path(oldLogFile))
	}
	if l.file == nil {
		file, err := os.OpenFile(l.folder.Path(logFile), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
		if err != nil {
			return len(text), nil
		}
		l.file = file
		l.size, _ = file.Seek(0, io.SeekEnd)
	}
	n, _ := l.file.Write(text)
	l.size += int64(n)
	return len(text), nil
}

// Log reads at most limit bytes from the end of the program's output.
func (f Folder) Log(limit int) (string, error) {
	newer, err := tail(f.Path(logFile), limit)
	if err != nil {
		return "", err
	}
	older, err := tail(f.Path(oldLogFile), limit-len(newer))
	return strings.ToValidUTF8(string(older)+string(newer), "?"), err
}

func tail(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unlessAbsent(err)
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	from := max(0, size-int64(limit))
	return io.ReadAll(io.NewSectionReader(file, from, size-from))
}
