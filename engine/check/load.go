package check

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hearth/engine/hot"
)

// LoadDisk reads a template, its environments and every file that they name. Each name is absolute, a file: URL,
// or relative to the file that holds it. The keys of the Source's files are relative to the template's folder.
// A file that is named and absent is left out, for the check to report with its position.
func LoadDisk(template string, environments ...string) (hot.Source, error) {
	paths := append([]string{template}, environments...)
	for i, name := range paths {
		var err error
		if paths[i], err = filepath.Abs(name); err != nil {
			return hot.Source{}, err
		}
	}
	return newLoader(filepath.Dir(paths[0])).source(paths[0], paths[1:])
}

// LoadGlobal reads an operator's folder of environments into Global, in the order of their names, and the files
// that they name into Files. Each .yaml, .yml, .env or .json file that is not a template is an environment.
func LoadGlobal(folder string) (hot.Source, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return hot.Source{}, err
	}
	l := newLoader(folder)
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && hasSuffix(name, ".yaml", ".yml", ".env", ".json") {
			if err := l.document(name); err != nil {
				return hot.Source{}, err
			}
			names = append(names, name)
		}
	}
	source := hot.Source{Files: l.files}
	for _, name := range names {
		if !l.named[name] && !isTemplate(l.files[name]) {
			source.Global = append(source.Global, l.files[name])
		}
		if !l.named[name] {
			delete(l.files, name)
		}
	}
	return source, nil
}

// loader gathers files by key.
type loader struct {
	folder string
	files  map[string]string
	// references holds the names in each document that has been read as one.
	references map[string][]reference
	named      map[string]bool
}

func newLoader(folder string) *loader {
	return &loader{folder, map[string]string{}, map[string][]reference{}, map[string]bool{}}
}

func (l *loader) open(key string) (*os.File, error) {
	name := strings.TrimPrefix(key, "file://")
	if !filepath.IsAbs(name) {
		name = filepath.Join(l.folder, name)
	}
	return os.Open(name)
}

func (l *loader) source(template string, environments []string) (hot.Source, error) {
	source := hot.Source{Name: path.Base(template), Files: l.files}
	if err := l.document(source.Name); err != nil {
		return source, err
	}
	for _, name := range environments {
		key, err := filepath.Rel(l.folder, name)
		if err != nil {
			return source, err
		}
		if err := l.document(key); err != nil {
			return source, err
		}
		source.EnvironmentFiles = append(source.EnvironmentFiles, key)
	}
	l.disambiguate()
	if source.Template = l.files[source.Name]; !l.named[source.Name] {
		delete(l.files, source.Name)
	}
	return source, nil
}

// document reads a template or an environment, and what it names.
func (l *loader) document(key string) error {
	text, err := l.text(key)
	if _, done := l.references[key]; err != nil || done {
		return err
	}
	l.files[key] = text
	l.references[key] = referencesIn(text)
	for _, r := range l.references[key] {
		if err := l.follow(hot.Relative(key, r.name), r.role); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

func (l *loader) follow(key string, as role) error {
	text, err := l.text(key)
	switch {
	case as == possibleTemplate && !isTemplate(text):
		return nil
	case err != nil:
		return err
	case as == plainFile && !utf8.ValidString(text):
		return fmt.Errorf("%s is not UTF-8 text", key)
	}
	l.files[key], l.named[key] = text, true
	if as != plainFile {
		err = l.document(key)
	}
	return err
}

func (l *loader) text(key string) (string, error) {
	if text, ok := l.files[key]; ok {
		return text, nil
	}
	file, err := l.open(key)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it is only read
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), hot.MaxFileSize+1))
	if len(text) > hot.MaxFileSize {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", key, hot.MaxFileSize>>20)
	}
	return string(text), err
}

// disambiguate spells a name out in full where, as written, it is also the key of another file.
// Sent through Heat's API, the files are one flat table, in which that key would win over the file beside the name.
func (l *loader) disambiguate() {
	for from, references := range l.references {
		for _, r := range references {
			if key := hot.Relative(from, r.name); key != r.name && l.named[r.name] && (r.role != possibleTemplate || l.named[key]) {
				l.files[from] = r.respell(l.files[from], key)
			}
		}
	}
}
