package demo

import (
	"time"

	"github.com/assent/assent/apps/concierge"
)

// ConciergeMessage is a request that the sample providers can meet on any day.
const ConciergeMessage = "Book a haircut tomorrow at 3 pm."

// Providers returns a sample provider for each of the concierge's services.
func Providers(zone *time.Location) []concierge.Provider {
	provider := func(id, name string, service concierge.Service, minutes int, hours ...string) concierge.Provider {
		return concierge.Provider{ID: id, Name: name, Timezone: zone.String(), Minutes: map[concierge.Service]int{service: minutes}, Hours: hours}
	}
	return []concierge.Provider{
		provider("corner-salon", "Corner Salon", concierge.Haircut, 30, "mon-sun 09:00-13:00", "mon-sun 14:00-19:00"),
		provider("still-water", "Still Water Spa", concierge.Massage, 60, "tue-sun 10:00-20:00"),
		provider("park-dental", "Park Dental", concierge.DentalCleaning, 45, "mon-fri 08:00-16:00"),
		provider("ring-road", "Ring Road Garage", concierge.AutoRepair, 120, "mon-fri 07:30-17:30", "sat 08:00-12:00"),
		provider("advice-desk", "The Advice Desk", concierge.Consultation, 30, "mon-fri 09:00-17:00"),
	}
}
