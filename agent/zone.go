package agent

import (
	"fmt"
	"sync"
	"time"
)

// zones caches loaded zones, since time.LoadLocation reads a file on every call.
var zones sync.Map

// LoadZone returns the IANA time zone of that name. Unlike time.LoadLocation it refuses "" and
// "Local", which would stand for a zone that the user never chose.
func LoadZone(name string) (*time.Location, error) {
	cached, _ := zones.Load(name)
	if zone, ok := cached.(*time.Location); ok {
		return zone, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return nil, fmt.Errorf("%q is not a time zone: use an IANA name such as Asia/Dubai or America/New_York, with its capitals", name)
	}
	zones.Store(name, zone)
	return zone, nil
}
