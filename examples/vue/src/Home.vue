<template>
  <h1>Shops</h1>
  <p v-for="shop in ['Bakery', 'Market']" :key="shop">
    <RouterLink :to="`/lists/${shop}`">{{ shop }}</RouterLink>
  </p>
</template>
