package process

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/keeper"
)

// How much of a log is searched for secrets, and how much of its end is shown.
const (
	logWindow = 256 << 10
	tailLines = 15
	tailBytes = 2000
)

// failure is the reason why a program failed, with the end of its log, and with no secret in it.
func failure(in *resource.Instance, folder keeper.Folder, reason string) error {
	scrub := scrubber(in.Properties)
	log, _ := folder.Log(logWindow)
	lines := strings.Split(strings.TrimSpace(scrub.Replace(log)), "\n")
	tail := strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
	tail = strings.ToValidUTF8(tail[max(0, len(tail)-tailBytes):], "")
	if reason = scrub.Replace(reason); tail != "" {
		reason += ". Its log ends:\n" + tail
	}
	return errors.New(reason)
}

// scrubber masks the secret values of properties. A value that was built from a secret is secret as a whole,
// and a program may print just the password of a URL, so its parts are masked too.
func scrubber(properties *hot.Map) *strings.Replacer {
	const shortestPart = 4
	var hidden []string
	for _, secret := range secrets(properties, false, nil) {
		hidden = append(hidden, secret)
		for part := range strings.FieldsFuncSeq(secret, separates) {
			if len(part) >= shortestPart {
				hidden = append(hidden, part)
			}
		}
	}
	slices.SortFunc(hidden, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	pairs := make([]string, 0, 2*len(hidden))
	for _, secret := range hidden {
		pairs = append(pairs, secret, "******")
	}
	return strings.NewReplacer(pairs...)
}

func separates(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("\"'`:/@=&?,;()<>[]{}|", r)
}

// secrets appends the text of every value at or below a Secret.
func secrets(value any, secret bool, found []string) []string {
	switch value := value.(type) {
	case hot.Secret:
		return secrets(value.Value, true, found)
	case []any:
		for _, item := range value {
			found = secrets(item, secret, found)
		}
	case *hot.Map:
		for _, item := range value.All() {
			found = secrets(item, secret, found)
		}
	default:
		if secret && text(value) != "" {
			found = append(found, text(value))
		}
	}
	return found
}
