package caldav

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// mayDiscover reports whether discovery may take the password to the URL. Some services, such as
// iCloud, keep each account on another host of their domain.
func (c *Calendar) mayDiscover(u *url.URL) bool {
	return origin(u) == origin(c.start) || c.start.Scheme == "https" && u.Scheme == "https" && sameDomain(c.start, u)
}

func untrusted(u *url.URL) error {
	return misconfigured("the server points to %s, which is not trusted with the password; if it is right, use it in the calendar's URL", origin(u))
}

func origin(u *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}

func sameDomain(a, b *url.URL) bool {
	domainA, errA := registrableDomain(a)
	domainB, errB := registrableDomain(b)
	return cmp.Or(errA, errB) == nil && domainA == domainB
}

func registrableDomain(u *url.URL) (string, error) {
	if _, err := netip.ParseAddr(u.Hostname()); err == nil {
		return "", errors.New("an IP address has no domain")
	}
	return publicsuffix.EffectiveTLDPlusOne(strings.ToLower(u.Hostname()))
}
