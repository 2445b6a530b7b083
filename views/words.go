// Package views holds the dashboard's pages and fragments. They take typed arguments and call nothing in the engine.
//
// A page's markup depends on the reader's project and role alone, so that tabs can share one rendering.
// Elements with an id are the units in which a live page is updated.
package views

//go:generate go tool templ generate

import (
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hearth/engine/access"
	"hearth/engine/tree"
	"hearth/views/roster"
)

func admin(ctx context.Context) bool    { return access.From(ctx).Can(access.Admin) }
func operator(ctx context.Context) bool { return access.From(ctx).Can(access.Operator) }

// id makes an element's id from names that may hold anything.
func id(kind string, names ...string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(strings.Join(names, "\x00"))) // a hash takes every write
	return kind + strconv.FormatUint(hash.Sum64(), 36)
}

// number writes 10000 as 10,000.
func number[N int | int64](n N) string {
	if n < 1000 {
		return strconv.FormatInt(int64(n), 10)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

// count writes "1 member" and "2 members".
func count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "ch"):
		return number(n) + " " + noun + "es"
	}
	return number(n) + " " + noun + "s"
}

// unlessZero is a number for a link, which leaves out empty values.
func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// duration writes seconds with no more precision than is useful.
func duration(seconds float64) string {
	whole := int(math.Round(seconds))
	switch {
	case seconds > 0 && seconds < 0.95:
		return fmt.Sprintf("%.1f s", max(seconds, 0.1))
	case whole < 90:
		return fmt.Sprintf("%d s", whole)
	case whole < 90*60:
		return fmt.Sprintf("%d min", (whole+30)/60)
	}
	return fmt.Sprintf("%d h %d min", whole/3600, whole/60%60)
}

func instant(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

func sentence(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// choose is the conditional expression that templates lack.
func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// revisionClass picks one of the revisions' colours. Neighbours always differ.
func revisionClass(revision int) string { return "r" + strconv.Itoa(revision%4) }

// webAddress reports whether a value is a URL that a browser may be sent to.
func webAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && !strings.ContainsAny(text, " …")
}

// verbs holds each action's name, and its words while it runs and once it is done.
var verbs = map[tree.Action][3]string{
	tree.Init:     {"Start", "Not created", "Not created"},
	tree.Create:   {"Create", "Creating", "Created"},
	tree.Update:   {"Update", "Updating", "Updated"},
	tree.Delete:   {"Delete", "Deleting", "Deleted"},
	tree.Rollback: {"Rollback", "Rolling back", "Rolled back"},
	tree.Suspend:  {"Suspend", "Suspending", "Suspended"},
	tree.Resume:   {"Resume", "Resuming", "Resumed"},
	tree.Check:    {"Check", "Checking", "Checked"},
	tree.Adopt:    {"Adopt", "Adopting", "Adopted"},
	tree.Signal:   {"Signal", "Signalling", "Signalled"},
}

// lookOf gives a status in words. Its Key is Heat's name for it.
func lookOf(s tree.Status) roster.Look {
	words, known := verbs[s.Action]
	if !known {
		words = [3]string{string(s.Action), s.Label(), s.Label()}
	}
	look := roster.Look{Key: s.Label(), Label: words[2], Tone: "ok", Icon: "check"}
	switch {
	case s.State == tree.Failed:
		look.Label, look.Tone, look.Icon = words[0]+" failed", "bad", "cross"
	case s.State == tree.InProgress:
		look.Label, look.Tone, look.Icon = words[1], "busy", "spin"
	case s.Action == tree.Rollback:
		look.Tone, look.Icon = "wait", "undo"
	case s.Action == tree.Suspend:
		look.Tone, look.Icon = "idle", "pause"
	case s.Action == tree.Delete || s.Action == tree.Init:
		look.Tone, look.Icon = "idle", "minus"
	}
	return look
}
