// Package diff compares files line by line, and values property by property. It never shows a secret.
package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// MaxLines is the most lines that the diff of one file shows.
const MaxLines = 600

// File is the change to one file.
type File struct {
	Name string
	// Note is "added", "removed", or empty for a file that is on both sides.
	Note  string
	Lines []Line
	// More counts the lines that were left out.
	More int
}

// Line is a line of a diff. Kind is "add", "cut", "same", or "gap" between two hunks.
type Line struct {
	Kind string
	// Number is the line's number in the new text, or in the old one for a cut.
	Number int
	Text   string
}

// Files compares two sets of texts by name, and gives those that differ.
func Files(before, after map[string]string) []File {
	all := maps.Clone(after)
	maps.Copy(all, before)
	var files []File
	for _, name := range slices.Sorted(maps.Keys(all)) {
		old, had := before[name]
		text, has := after[name]
		if old == text && had == has {
			continue
		}
		file := Text(old, text)
		switch file.Name = name; {
		case !had:
			file.Note = "added"
		case !has:
			file.Note = "removed"
		}
		files = append(files, file)
	}
	return files
}

// Text compares two texts.
func Text(before, after string) File {
	var file File
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), udiff.DefaultContextLines) // the edits are of this text
	for i, hunk := range unified.Hunks {
		if i > 0 {
			file.add(Line{Kind: "gap"})
		}
		from, to := hunk.FromLine, hunk.ToLine
		for _, line := range hunk.Lines {
			text := strings.TrimRight(line.Content, "\r\n")
			switch line.Kind {
			case udiff.Delete:
				file.add(Line{"cut", from, text})
				from++
			case udiff.Insert:
				file.add(Line{"add", to, text})
				to++
			case udiff.Equal:
				file.add(Line{"same", to, text})
				from, to = from+1, to+1
			}
		}
	}
	return file
}

func (f *File) add(line Line) {
	if len(f.Lines) == MaxLines {
		f.More++
		return
	}
	line.Text = Shorten(line.Text, MaxValue)
	f.Lines = append(f.Lines, line)
}

// Merge makes both sides' changes to base. It fails where they touch the same lines.
func Merge(base, ours, theirs string) (merged string, ok bool) {
	edits, ok := udiff.Merge(udiff.Lines(base, ours), udiff.Lines(base, theirs))
	if !ok {
		return "", false
	}
	merged, err := udiff.Apply(base, edits)
	return merged, err == nil
}
