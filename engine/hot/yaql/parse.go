package yaql

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// node is a part of an expression: one of the types below.
type node any

type (
	constant struct{ value any }
	// word is a bare name, which is a string, and may name an argument or a key.
	word     string
	variable string
	// pair is an argument of the form key => value.
	pair     struct{ key, value node }
	listNode []node
	unary    struct {
		operator string
		operand  node
	}
	binary struct {
		operator    string
		left, right node
	}
	indexNode struct {
		of   node
		args []node
	}
	// callNode is a call. That of a method has its receiver as its first argument.
	callNode struct {
		name             string
		args             []node
		method, optional bool
	}
)

// The operators by precedence, tightest last.
var binaryPower = map[string]int{
	"->": 1, "or": 2, "and": 3,
	"=": 5, "!=": 5, "<": 5, "<=": 5, ">": 5, ">=": 5, "in": 5,
	"+": 6, "-": 6, "*": 7, "/": 7, "mod": 7, "=~": 8, "!~": 8,
	"[": 10, ".": 10, "?.": 10,
}

var prefixPower = map[string]int{"not": 4, "+": 9, "-": 9}

var (
	tokenPattern = regexp.MustCompile(`(?s)^(?:\$[\pL\pN_]*|\d+(?:\.\d+)?|[\pL_][\pL\pN_]*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` +
		"`(?:[^`\\\\]|\\\\.)*`" + `|\?\.|->|=>|=~|!~|!=|<=|>=|[-+*/.=<>()\[\]{},])`)
	escapePattern = regexp.MustCompile(`\\(?:U[[:xdigit:]]{8}|u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|[0-7]{1,3}|[\\'"abfnrtv])`)
)

type parser struct {
	text  string
	token string // "" at the end
	at    int    // the offset of the token
	depth int
}

func (p *parser) advance() string {
	token := p.token
	rest := strings.TrimLeft(p.text[p.at+len(token):], " \t\r\n")
	p.at, p.token = len(p.text)-len(rest), tokenPattern.FindString(rest)
	if p.token == "" && rest != "" {
		_, size := utf8.DecodeRuneInString(rest)
		p.token = rest[:size]
		p.unexpected()
	}
	return token
}

func (p *parser) unexpected() {
	if p.token == "" {
		fail("the expression ends too soon")
	}
	fail("the expression has an unexpected %.40q at character %d", p.token, utf8.RuneCountInString(p.text[:p.at])+1)
}

func (p *parser) expect(token string) {
	if p.token != token {
		p.unexpected()
	}
	p.advance()
}

// expression reads operators that bind tighter than power.
func (p *parser) expression(power int) node {
	if p.depth++; p.depth > maxDepth {
		fail("the expression nests deeper than the limit of %d levels", maxDepth)
	}
	left := p.operand()
	for binaryPower[p.token] > power {
		switch operator := p.advance(); operator {
		case "[":
			left = indexNode{left, p.arguments("]")}
		case ".", "?.":
			left = p.member(operator, left)
		case "->":
			left = binary{operator, left, p.expression(0)}
		default:
			left = binary{operator, left, p.expression(binaryPower[operator])}
		}
	}
	p.depth--
	return left
}

func (p *parser) member(operator string, of node) node {
	right := p.expression(binaryPower[operator])
	if call, ok := right.(callNode); ok && !call.method {
		return callNode{call.name, append([]node{of}, call.args...), true, operator == "?."}
	}
	return binary{operator, of, right}
}

func (p *parser) operand() node {
	if power := prefixPower[p.token]; power > 0 {
		return unary{p.advance(), p.expression(power)}
	}
	if p.token == "" || binaryPower[p.token] > 0 && p.token != "[" || slices.Contains([]string{")", "]", "}", ",", "=>"}, p.token) {
		p.unexpected()
	}
	isCall := strings.HasPrefix(p.text[p.at+len(p.token):], "(")
	switch token := p.advance(); {
	case token == "(":
		inner := p.expression(0)
		p.expect(")")
		return inner
	case token == "[":
		return listNode(p.arguments("]"))
	case token == "{":
		return callNode{name: "dict", args: p.arguments("}")}
	case token[0] == '$':
		return variable(token[1:])
	case strings.ContainsAny(token[:1], "0123456789'\"`"):
		return constant{literal(token)}
	case isCall:
		if slices.Contains(unsupported, token) {
			fail("the function %s is not supported", token)
		}
		p.advance()
		return callNode{name: token, args: p.arguments(")")}
	case token == "true" || token == "false":
		return constant{token == "true"}
	case token == "null":
		return constant{}
	default:
		return word(token)
	}
}

func (p *parser) arguments(end string) (args []node) {
	for p.token != end {
		if args != nil {
			p.expect(",")
		}
		arg := p.expression(0)
		if p.token == "=>" {
			p.advance()
			arg = pair{arg, p.expression(0)}
		}
		args = append(args, arg)
	}
	p.advance()
	return args
}

func literal(token string) any {
	switch token[0] {
	case '`':
		return strings.ReplaceAll(token[1:len(token)-1], "\\`", "`")
	case '\'', '"':
		return escapePattern.ReplaceAllStringFunc(token[1:len(token)-1], unescape)
	}
	if strings.Contains(token, ".") {
		f, _ := strconv.ParseFloat(token, 64) // too many digits give an infinity
		return f
	}
	n, err := strconv.ParseInt(token, 10, 64)
	if err != nil {
		overflow()
	}
	return n
}

func unescape(escape string) string {
	if i := strings.IndexByte(`\'"abfnrtv`, escape[1]); i >= 0 {
		return "\\'\"\a\b\f\n\r\t\v"[i : i+1]
	}
	digits, base := escape[1:], 8
	if strings.ContainsAny(digits[:1], "Uux") {
		digits, base = digits[1:], 16
	}
	code, _ := strconv.ParseInt(digits, base, 32) // what is out of range becomes U+FFFD
	return string(rune(code))
}
