seller: [Jitka Nová]
buyer: [Müller]
currency: CZK
items: [{text: Translation, quantity: 2, price: 500}]
